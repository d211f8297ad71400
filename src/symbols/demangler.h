/* libiberty's demangler, kept apart because its header declares another xrealloc than ours. */
#ifndef PERF_SYMBOLS_DEMANGLER_H
#define PERF_SYMBOLS_DEMANGLER_H

/* A new string with parameters and without a return type, or NULL if `mangled` is malformed. */
char *demangler_run(const char *mangled);

#endif
