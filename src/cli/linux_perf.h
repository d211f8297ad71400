/* Our name shadows Linux perf, so its subcommands are passed on to the next `perf` on PATH. */
#ifndef PERF_CLI_LINUX_PERF_H
#define PERF_CLI_LINUX_PERF_H

#include <stdbool.h>

/* `arguments` are those after the program's name, ending in NULL. */
bool linux_perf_owns(const char *const *arguments);
/* Returns only if there is no such program, or it cannot be run. */
int linux_perf_exec(const char *const *arguments);

#endif
