/*
 * A span is a longest chain, so it seeks out the one segment in a million that an interrupt hit.
 * An interrupt does not hit the same segment twice, though: a segment that took far longer than in
 * the previous run at the same size gets that run's time. Lesser differences stay, so that runs
 * remain separate samples. Start from `{0}`.
 */
#ifndef PERF_COLLECTORS_PARALLEL_SPIKE_FILTER_H
#define PERF_COLLECTORS_PARALLEL_SPIKE_FILTER_H

#include "profile/task_graph.h"

struct earlier_run {
    double size;
    uint64_t shape; /* a hash of all but the times */
    float *times;   /* of its segments, as they were recorded */
    size_t count;
};

struct spike_filter {
    struct earlier_run *runs; /* one for each size */
    size_t count, capacity;
};

/* Changes a graph that nobody shares yet. False if the previous run had another shape. */
bool spike_filter_apply(struct spike_filter *filter, struct task_graph *graph, double size);
void spike_filter_free(struct spike_filter *filter);

#endif
