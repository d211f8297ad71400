/*
 * Comparing two revisions by running them now: both are built, and each job runs on both in pairs,
 * in random order, so that whatever the machine does hits both alike. A few pairs at each size give
 * the classes; the largest size then gets pairs until the verdict is clear or the budget is spent.
 * Nothing is stored. It needs the measure lock (see run/measure_lock.h).
 */
#ifndef PERF_CHECK_LIVE_H
#define PERF_CHECK_LIVE_H

#include "check/side_configs.h"
#include "run/job.h"
#include "run/run_context.h"

struct live_request {
    const struct run_context *context;
    const struct target *old, *new; /* neither may be in place */
    const struct job *const *jobs;
    size_t job_count;
    const struct options *gate; /* what the command line gave, over gate_settings_table; or NULL */
    /* Counts the jobs whose stored pairings answered. With NULL, all run in pairs, even on
     * identical builds. */
    size_t *reused_count;
    const struct side_configs *configs; /* to build each side as it says; or NULL */
    struct profile_list
        *kept; /* one list for each side, which gets each job's first call tree; or NULL */
};

/* Adds to `out`. A job that fails is a remark, and no error. */
int live_compare(struct comparison *out, const struct live_request *request);
/* Stored profiles were made with one config for both sides, so not if their own differ. */
bool live_can_use_stored(const struct live_request *request);
/* Copies the two profiles of a job into `kept`, if that wants them. */
void live_keep(const struct live_request *request, const struct profile *old,
               const struct profile *new);

#endif
