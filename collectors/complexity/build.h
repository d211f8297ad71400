/* Makes the project's own build command produce an instrumented program, through compiler shims. */
#ifndef PERF_COMPLEXITY_BUILD_H
#define PERF_COMPLEXITY_BUILD_H

#include "plugin/collector.h"

/* A collector's describe_build; `options` is a struct complexity_options. */
void complexity_describe_build(struct special_build *out, const void *options);

/*
 * Whether a pattern mentions std:: or a reserved name, such as __gnu_cxx or _Rb_tree. Only such a
 * pattern may select a function of the system's headers: without one, gcc does not instrument them.
 */
bool complexity_names_system(const char *pattern);

#endif
