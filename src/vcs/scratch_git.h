/* What making trees and checking them out share. */
#ifndef PERF_VCS_SCRATCH_GIT_H
#define PERF_VCS_SCRATCH_GIT_H

#include "vcs/scratch.h"

/* Runs git on our index and objects, without the settings that are about the user's own tree. */
int scratch_git(struct buffer *out, const struct scratch *scratch, const char *index,
                struct git_call call, const char *const *arguments);

#endif
