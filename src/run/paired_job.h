/*
 * Running one job on two built sides in pairs, in random order, so that whatever the machine does
 * hits both alike. A side's failure becomes the outcome of its profile in `pairs`.
 */
#ifndef PERF_RUN_PAIRED_JOB_H
#define PERF_RUN_PAIRED_JOB_H

#include "run/measurement.h"
#include "run/pairs.h"
#include "run/workspace.h"
#include "util/random.h"

struct paired_job {
    const struct run_context *context;
    const struct job *job;
    const struct config_job *definitions[SIDES]; /* the job's, unless the caller sets others */
    const char *folders[SIDES];                  /* for the caller to set */
    /* Without a verdict, it ends once both are reached. The caller may change them. */
    int64_t budget_ns;
    size_t least_pairs;

    struct pairs pairs;
    size_t run_count; /* of both sides, with the warm-up */

    struct job_state states[SIDES];
    struct random random;
    int64_t started_ns;
    size_t set_up_place; /* whose setup ran last, or SIZE_MAX */
    size_t *counts;      /* at each size, the pairs that gave values */
    struct strlist timed[SIDES],
        wanted[SIDES]; /* cases' filters: for the timer, and the next pair */
    struct job timer;  /* the job under its collector's timer; it owns nothing */
};

/* `job_count` is as in struct pairs. */
void paired_job_init(struct paired_job *out, const struct run_context *context,
                     const struct job *job, const struct gate_settings *gate, size_t job_count);
/* A few pairs at each size, and then more wherever a series is undecided. */
int paired_job_run_all_sizes(struct paired_job *paired);
/* Only the latter. */
int paired_job_run_largest_size(struct paired_job *paired);
/*
 * For a collector with a timer, after its counts are in `pairs`: makes the ordinary builds and
 * times the cases that the counts leave open, if there are any. `job` and `folders` are then the
 * timer's.
 */
int paired_job_time_cases(struct paired_job *paired, struct workspaces *const workspaces[SIDES]);
/* The job as one side defines it. The copy owns nothing. */
struct job paired_job_of_side(const struct paired_job *paired, enum side side);
bool paired_job_is_running(const struct paired_job *paired, enum side side);
void paired_job_free(struct paired_job *paired);

#endif
