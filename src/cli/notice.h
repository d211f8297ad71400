/* After the worker has measured a commit: a line for the user if it looks worse than the last. */
#ifndef PERF_CLI_NOTICE_H
#define PERF_CLI_NOTICE_H

#include "cli/project.h"

/* The project's store is open. The line is left with queue_add_notice. */
int notice_if_worse(struct project *project, const struct object_id *id);

#endif
