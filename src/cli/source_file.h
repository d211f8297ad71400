/* The files of a revision, as they were when it was measured. */
#ifndef PERF_CLI_SOURCE_FILE_H
#define PERF_CLI_SOURCE_FILE_H

#include "profile/profile.h"

/* A view_source's `read_file`, whose owner is a struct source with a project. */
bool source_read_file(struct buffer *out, const void *owner, const struct profile *profile,
                      const char *path);

#endif
