/* The blocks of shared memory in a task graph, laid out one after another in one range of bytes. */
#ifndef PERF_TASKS_ALLOCATIONS_H
#define PERF_TASKS_ALLOCATIONS_H

#include "tasks/shadow.h"

struct allocation {
    uint64_t start;
    uint32_t number;
    uint32_t allocated, freed; /* vertices; the first free, or TASK_NONE */
    uint32_t first_user;       /* the activation that touched it first, or TASK_NONE */
    bool has_many_users;
};

struct allocations {
    const struct task_graph *graph;
    struct allocation *items; /* by number */
    size_t count;
};

void allocations_list(struct allocations *out, const struct task_graph *graph);
void allocations_free(struct allocations *blocks);
/* NULL if the graph never allocates it. */
struct allocation *allocations_find(const struct allocations *blocks, uint32_t number);

/*
 * The live bytes that a read, write or free touches, if another activation may touch them too.
 * A free touches its whole block. Anything else gives an empty range.
 */
struct byte_range allocations_range(const struct allocations *blocks, uint32_t vertex);

static inline const struct task_access *task_access_at(const struct task_graph *graph,
                                                       uint32_t vertex)
{
    return &graph->accesses[graph->vertices[vertex].value];
}

static inline uint64_t task_access_bytes(const struct task_access *access)
{
    return access->count * access->element_size;
}

#endif
