/* Noticing a program that would load an installed library in place of the one just built. */
#ifndef PERF_RUN_LIBRARIES_H
#define PERF_RUN_LIBRARIES_H

#include "util/supervise.h"

/* A warning about the programs that the command names by a path, or NULL. It runs nothing. */
char *libraries_find_unused(const struct supervised_command *command);

#endif
