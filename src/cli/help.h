/* Help, made from the tables of commands, plug-ins and options. */
#ifndef PERF_CLI_HELP_H
#define PERF_CLI_HELP_H

#include "cli/command.h"

/* What --help prints: the command's help, or that of the plug-in which the command line names. */
int help_print_for(struct invocation *invocation);

#endif
