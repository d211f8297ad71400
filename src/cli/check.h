/* `perf check`, for a command that does more with the verdict than print it. */
#ifndef PERF_CLI_CHECK_H
#define PERF_CLI_CHECK_H

#include "cli/command.h"
#include "verdict/report.h"

/* It is called once, while the project is open and the measure lock is held. */
typedef int check_reporter(void *payload, const struct verdict_report *report);

/* `invocation` is one of `perf check`. Returns as a command does. */
int check_run(struct invocation *invocation, check_reporter *reporter, void *payload);

#endif
