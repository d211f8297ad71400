/*
 * Tells, while a graph's vertices are visited in order, whether earlier ones may run together with
 * the current one.
 *
 * An activation that is joined merges into the one that waited for it. An earlier vertex precedes
 * the current one exactly when its activation has merged into one that is still open.
 */
#ifndef PERF_TASKS_PRECEDENCE_H
#define PERF_TASKS_PRECEDENCE_H

#include "profile/task_graph.h"

struct merger {
    uint32_t into;         /* the activation itself until it is joined */
    uint32_t pending_join; /* its join once it has ended, and 0 while it is open */
};

struct precedence {
    const struct task_graph *graph;
    struct merger *mergers; /* for each activation */
    uint32_t vertex;        /* the current one */
};

/*
 * Any number of earlier vertices, in two numbers; zeroed, it holds none. One of them may run
 * together with each vertex before `until`, and with whatever the activation `latest` may. That is
 * exact, because whatever waits for an open activation also waits for those around it.
 */
struct vertex_set {
    uint32_t until, latest;
};

void precedence_start(struct precedence *precedence, const struct task_graph *graph);
/* Call it with every vertex in turn. */
void precedence_visit(struct precedence *precedence, uint32_t vertex);
void precedence_free(struct precedence *precedence);

/* The join that has yet to wait for what this activation has done so far; 0 if none has to. */
static inline uint32_t precedence_pending_join(struct precedence *precedence, uint32_t activation)
{
    struct merger *all = precedence->mergers;
    while (all[activation].into != activation)
        activation = all[activation].into = all[all[activation].into].into;
    return all[activation].pending_join;
}

/* Whether what this activation has done so far may run together with the current vertex. */
static inline bool precedence_is_parallel(struct precedence *precedence, uint32_t activation)
{
    return precedence_pending_join(precedence, activation) != 0;
}

static inline bool vertex_set_is_parallel(struct vertex_set set, struct precedence *precedence)
{
    return precedence->vertex < set.until || precedence_is_parallel(precedence, set.latest);
}

static inline void vertex_set_add_current(struct vertex_set *set, struct precedence *precedence)
{
    const uint32_t join = precedence_pending_join(precedence, set->latest);
    set->until = join > set->until ? join : set->until;
    set->latest = precedence->graph->vertices[precedence->vertex].activation;
}

#endif
