/* Telling a project's own functions from those of the compiler and the installed libraries. */
#ifndef PERF_SYMBOLS_SYSTEM_H
#define PERF_SYMBOLS_SYSTEM_H

#include <stdbool.h>

/*
 * `name` is demangled, and `source` is a normalised path or NULL. The headers of a compiler outside
 * /usr are known by their path only in a build through the shims, which rename their folders.
 */
bool symbol_is_system(const char *name, const char *source);

#endif
