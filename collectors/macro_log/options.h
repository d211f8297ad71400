/* The options of the macro-log collector. */
#ifndef PERF_MACRO_LOG_OPTIONS_H
#define PERF_MACRO_LOG_OPTIONS_H

#include <stdint.h>

#include "util/strlist.h"

struct macro_log_options {
    struct strlist mark;      /* globs for the sources to mark in the scratch checkout */
    char *file;               /* a name or a glob for the log of somebody else's macros */
    struct strlist functions; /* globs for the functions that get series */
    int64_t top;              /* without `functions`, how many of the costliest get them */
};

#endif
