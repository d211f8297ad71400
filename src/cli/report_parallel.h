/* What scripts read about a task graph. */
#ifndef PERF_CLI_REPORT_PARALLEL_H
#define PERF_CLI_REPORT_PARALLEL_H

#include "profile/profile.h"
#include "util/json.h"

/* The "parallel" member of a profile that has a graph. */
void report_parallel_json(struct json *json, const struct profile *profile);

#endif
