/*
 * Measuring a commit against earlier ones while it is collected. For each job:
 *
 *     baseline_find, the commit's build, baseline_watch, its own runs, baseline_pair, baseline_free
 *
 * What goes wrong with an earlier commit costs only the pairing, so the one error is an interrupt.
 */
#ifndef PERF_RUN_BASELINE_H
#define PERF_RUN_BASELINE_H

#include "run/workspace.h"

/* What lasts through one collection. Set the first two fields and zero the rest. */
struct baselines {
    const struct run_context *context;
    size_t job_count; /* at the present target, which share one rate of false alarms */

    struct workspaces own;     /* the present target's builds */
    struct workspaces earlier; /* those of `base` */
    struct target base;
    struct names steady_jobs; /* whose instructions the present target left unchanged */
    struct names moved_jobs;  /* whose instructions it moved far enough for a timing to show */
    struct allowance *allowances;
    size_t allowance_count, allowance_capacity;
};

/* One job at the present target. */
struct baseline {
    struct baselines *all;
    const struct job *job;
    struct profile stored; /* of the nearest measured ancestor, if `is_found` */
    bool is_found;
    int watch; /* see run/sameness.h */
};

void baselines_begin_target(struct baselines *baselines, const struct target *target);
/* Whether the job counted instructions at the nearest measured ancestor. */
bool baselines_expect_counts(const struct baselines *baselines, const struct job *job);
void baselines_free(struct baselines *baselines);

void baseline_find(struct baseline *out, struct baselines *all, const struct job *job);
int baseline_watch(struct baseline *baseline, const struct workspace *own);
/* Adds the pairings. `round_count` is how often the profile's own runs visited the largest size. */
int baseline_pair(struct baseline *baseline, struct profile *profile, size_t round_count);
void baseline_free(struct baseline *baseline);

#endif
