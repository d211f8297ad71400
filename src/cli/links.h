/* Linux perf runs `perf-NAME` from PATH for a name that it lacks, so such links lead back to us. */
#ifndef PERF_CLI_LINKS_H
#define PERF_CLI_LINKS_H

#include "cli/command.h"

/* The command that `program`, our argv[0], is a link for; or NULL. */
const struct command *links_find_command(const char *program);

#endif
