/* A task graph's statistics as series, which gives them a history, a growth class and a gate. */
#ifndef PERF_TASKS_SAMPLES_H
#define PERF_TASKS_SAMPLES_H

#include "profile/profile.h"

/*
 * Adds one run's samples: the totals under the job's `name`, and details under each procedure's.
 * `size` is NULL for a job without sizes. The profile's own `graph` is left to the caller.
 */
void task_samples_add(struct profile *profile, const char *name, const double *size,
                      const struct task_graph *graph);

#endif
