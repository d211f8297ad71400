/*
 * Replays a task graph on P equal processors. The scheduler is greedy, so no processor idles while
 * something is ready, and deterministic:
 *
 *   - At a fork the processor runs the child, and the parent becomes ready.
 *   - At a wait for what has not ended, the activation is put aside. The processor that ends the
 *     last of those takes it up.
 *   - At an end the processor returns to the parent, unless another has taken it.
 *   - A processor with nothing to do takes the activation that has been ready longest.
 *   - Of processors that get somewhere at the same moment, the lower-numbered acts first. Of idle
 *     ones, that which ran last is used first.
 *
 * A fork costs its processor `costs.spawn`, and a read or a write `costs.byte` for each byte.
 */
#ifndef PERF_TASKS_SCHEDULE_H
#define PERF_TASKS_SCHEDULE_H

#include "profile/simulation.h"
#include "profile/task_graph.h"

/* A vertex that takes time, and where and when it runs. */
struct task_slot {
    uint32_t vertex, processor;
    double start, end; /* ns */
};

/* Is told of every slot; those of one processor come in order of time. */
struct schedule_watcher {
    void (*see)(void *context, const struct task_slot *slot);
    void *context;
};

/* `processors` is at least 1. `watcher` may be NULL. */
struct simulated_run task_schedule(const struct task_graph *graph, uint32_t processors,
                                   struct task_costs costs, const struct schedule_watcher *watcher);

/* What there is to draw of a schedule. */
struct schedule_extent {
    struct simulated_run run;
    size_t slot_count;
    uint32_t used; /* processors from this number on never have a slot */
};

struct schedule_extent task_schedule_extent(const struct task_graph *graph, uint32_t processors,
                                            struct task_costs costs);

#endif
