/* What `perf status` prints. */
#ifndef PERF_CLI_STATUS_REPORT_H
#define PERF_CLI_STATUS_REPORT_H

#include "cli/output.h"
#include "project/project.h"

/* Looks `limit` commits back from HEAD. `cancelled` commits were just taken off the queue. */
int status_report(struct output *output, struct project *project, int64_t limit, size_t cancelled);

#endif
