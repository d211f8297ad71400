/*
 * Finds the commits that made a job worse and still do, inside merged branches too. It follows the
 * series that suffers most between the two ends. Stored counts and pairings steer it, and so do
 * other timings where the change is too large for noise. The culprit is always confirmed against
 * its parent by running both. It needs the measure lock.
 */
#ifndef PERF_CHECK_BISECT_H
#define PERF_CHECK_BISECT_H

#include "check/comparison.h"
#include "history/history.h"
#include "run/job.h"
#include "run/run_context.h"

struct bisect_request {
    const struct run_context *context;
    const struct history *history;
    const struct registry *registry;
    struct object_id good, bad;
    const struct job_list *all_jobs;
    const struct job *const *jobs;
    size_t job_count;
    const struct options *gate;
    bool seeks_better; /* the commit that made it better, where `good` is only the older end */
};

struct bisect_step {
    struct object_id commit;
    double ratio; /* to its parent */
    double share; /* of the change between the two ends; both are NaN for a timeout */
};

struct bisect_result {
    struct bisect_step *steps; /* oldest first */
    size_t step_count, step_capacity;
    struct object_id culprit;       /* the largest of them; or none */
    struct object_id before, after; /* the commits in `comparison` */
    struct comparison comparison;   /* the culprit's, or else the last that was made */
    struct strlist skipped;         /* commits that could not be judged */
    struct strlist candidates;      /* without a culprit: those that it is among */
    char *reason;                   /* why there is no culprit */
};

/* Free `out` whatever the result. */
int bisect_run(struct bisect_result *out, const struct bisect_request *request);
void bisect_result_free(struct bisect_result *result);

#endif
