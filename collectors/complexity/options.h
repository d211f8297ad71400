/* The options of the complexity collector, which its files share. */
#ifndef PERF_COMPLEXITY_OPTIONS_H
#define PERF_COMPLEXITY_OPTIONS_H

#include <stdint.h>

#include "util/strlist.h"

enum call_clock { CALL_CLOCK_TIME, CALL_CLOCK_INSTRUCTIONS };

struct complexity_options {
    struct strlist functions; /* names and globs; none means the project's own that matter */
    struct strlist exclude;
    struct strlist every; /* N, or NAME=N */
    int64_t samples;
    int64_t top;
    enum call_clock clock;
};

#endif
