/* How a command opens that runs the config's jobs. */
#ifndef PERF_CLI_MEASURING_H
#define PERF_CLI_MEASURING_H

#include "cli/command.h"

/* Loads the project, checks the globs of --job, and calls `work` under the measure lock. */
int measuring_run(struct invocation *invocation, const struct strlist *job_globs,
                  int (*work)(struct invocation *invocation, struct project *project));

#endif
