/* The work of a task graph, and its critical path: the longest chain, whose time is the span. */
#ifndef PERF_TASKS_PATH_H
#define PERF_TASKS_PATH_H

#include "profile/task_graph.h"

struct task_path {
    uint64_t work, span; /* ns */
    bool *is_critical;   /* for each vertex; of chains that tie, one is chosen */
};

void task_path_find(struct task_path *out, const struct task_graph *graph);
void task_path_free(struct task_path *path);

/* Whether the critical path leads from a vertex to the next of its activation. */
static inline bool task_path_goes_on(const struct task_path *path, const struct task_graph *graph,
                                     uint32_t vertex)
{
    return path->is_critical[vertex] &&
           !(graph->vertices[vertex].kind == VERTEX_FORK && path->is_critical[vertex + 1]);
}

#endif
