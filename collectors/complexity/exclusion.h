/* What gcc may leave uninstrumented, because the options cannot select it. */
#ifndef PERF_COMPLEXITY_EXCLUSION_H
#define PERF_COMPLEXITY_EXCLUSION_H

#include "collectors/complexity/options.h"

/* Whether that holds for all functions of the compiler's own headers. */
bool exclusion_covers_system(const struct complexity_options *options);
/*
 * A list for -finstrument-functions-exclude-function-list, which the caller frees; or NULL. It is
 * exact only for C, where a function's name has no scope.
 */
char *exclusion_list_functions(const struct complexity_options *options);

#endif
