/*
 * The processes that a command leaves behind. The runner is a subreaper, so each of them becomes
 * its child once its own parent is gone, whatever group or session it has moved to.
 */
#ifndef PERF_UTIL_RUNNER_LEFTOVERS_H
#define PERF_UTIL_RUNNER_LEFTOVERS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

bool leftovers_exist(void);
/* Opens the reading end of our stdout. Without a reader, a server that logs would get SIGPIPE. */
int leftovers_open_output(void);
/* Discards what they print to `output`, until a signal handler sets `is_over`. */
void leftovers_keep(int output, const volatile sig_atomic_t *is_over);
/*
 * Ends them all, and waits for that. `group` is the command's, or 0 if its number may have been
 * reused. With `asks`, they first get SIGTERM and a second.
 */
void leftovers_end(pid_t group, bool asks);

#endif
