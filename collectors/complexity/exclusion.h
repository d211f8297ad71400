/*
 * What gcc may leave uninstrumented, because the options cannot select it. Each function returns
 * a list for one of gcc's -finstrument-functions-exclude flags, or NULL when there is none.
 */
#ifndef PERF_COMPLEXITY_EXCLUSION_H
#define PERF_COMPLEXITY_EXCLUSION_H

#include "collectors/complexity/options.h"

const char *exclusion_list_files(const struct complexity_options *options);
/* Exact only for C, where a function's name has no scope. The caller frees it. */
char *exclusion_list_functions(const struct complexity_options *options);

#endif
