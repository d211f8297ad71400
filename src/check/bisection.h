/* A bisection's state, and how it judges one commit against another by the series it follows. */
#ifndef PERF_CHECK_BISECTION_H
#define PERF_CHECK_BISECTION_H

#include "check/bisect.h"
#include "check/bisect_log.h"
#include "run/test_jobs.h"

struct bisection {
    const struct bisect_request *request;
    struct bisect_result *result;
    struct bisect_log log;
    const struct job *job;
    struct test_jobs test; /* holds `job`, if that is a test's */
    bool trusts_store, has_used_store;
    enum verdict sought; /* a regression, or an improvement */
};

void bisect_result_restart(struct bisect_result *result, const struct object_id *before,
                           const struct object_id *after);
/* Of the followed job, or of all while there is none. */
int bisection_compare_live(struct bisection *bisection, const struct object_id *before,
                           const struct object_id *after, const struct options *gate);
int bisection_compare_stored(struct bisection *bisection, const struct object_id *before,
                             const struct object_id *after);
/*
 * Whether the latest comparison has every job, and a sought change of a count that outweighs all
 * that the timings even hint at. Running the jobs would then choose the same.
 */
bool bisection_count_leads(const struct bisection *bisection);
/* Follows the weightiest sought change of the latest comparison, if one is at least that severe. */
bool bisection_choose_series(struct bisection *bisection, double least);
/*
 * The followed series in the latest comparison, or a timeout of its job; or NULL. Where a timeout
 * is followed, the collector may have no series of that name, and any other shows that the job
 * finished.
 */
const struct change *bisection_followed_change(const struct bisection *bisection);
/* How many times worse it got, or how many times better if that is sought. */
double bisection_extent(const struct bisection *bisection, const struct change *change);
int bisection_judge_live(enum finding *finding, struct bisection *bisection,
                         const struct object_id *base, const struct object_id *commit);
/* These two return whether the store could tell. The second runs the job if it could not. */
int bisection_judge_stored(enum finding *finding, struct bisection *bisection,
                           const struct object_id *base, const struct object_id *commit);
int bisection_judge(enum finding *finding, struct bisection *bisection,
                    const struct object_id *base, const struct object_id *commit);

#endif
