/* What making trees and checking them out share. */
#ifndef PERF_VCS_SCRATCH_GIT_H
#define PERF_VCS_SCRATCH_GIT_H

#include "vcs/scratch.h"

/* Replaces the file `name` under `folder`, making the folders on the way. */
int scratch_write_file(const char *folder, const char *name, const char *text);
/* Lets the repository at `git_dir` read the objects of the one at `lender`. */
int scratch_borrow_objects(const char *git_dir, const char *lender);

/* Runs git on our index and objects, without the settings that are about the user's own tree. */
int scratch_git(struct buffer *out, const struct scratch *scratch, const char *index,
                struct git_call call, const char *const *arguments);

#endif
