/* The `mark` option: PROFILE goes into the sources of the scratch checkout, never the user's. */
#ifndef PERF_MACRO_LOG_MARKING_H
#define PERF_MACRO_LOG_MARKING_H

#include "plugin/collector.h"

struct macro_log_options {
    struct strlist mark;      /* globs for the sources to mark in the scratch checkout */
    char *file;               /* a name or a glob for the log of somebody else's macros */
    struct strlist functions; /* globs for the functions that get series */
    int64_t top;              /* without `functions`, how many of the costliest get them */
};

/*
 * A collector's describe_build and edit_checkout; `options` is a struct macro_log_options. A glob
 * matches a tracked C file by its path from `folder` or by its base name, and must match one.
 */
void macro_log_describe_build(struct special_build *out, const void *options);
int macro_log_edit_checkout(const char *folder, const void *options);

#endif
