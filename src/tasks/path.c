#include "tasks/path.h"

#include <stdlib.h>

#include "util/alloc.h"

/*
 * Runs the graph on unlimited processors. A clock is where its activation has got to. An end is
 * marked critical for now if its join had to wait for it, and for nothing longer.
 */
static void run_forwards(struct task_path *path, const struct task_graph *graph, uint64_t *clocks)
{
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        uint64_t *clock = &clocks[at->activation];
        uint32_t latest = TASK_NONE;
        if (at->kind == VERTEX_SEGMENT) {
            *clock += at->value;
            path->work += at->value;
        } else if (at->kind == VERTEX_FORK) {
            clocks[at->value] = *clock;
        }
        for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
             joined = graph->activations[joined].next_joined) {
            if (clocks[joined] > *clock) {
                *clock = clocks[joined];
                latest = joined;
            }
        }
        if (latest != TASK_NONE)
            path->is_critical[graph->activations[latest].end] = true;
    }
    path->span = clocks[0];
}

static uint32_t step_back(const struct task_path *path, const struct task_graph *graph,
                          uint32_t vertex)
{
    for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        if (path->is_critical[graph->activations[joined].end])
            return graph->activations[joined].end;
    return task_graph_previous(graph, vertex);
}

void task_path_find(struct task_path *out, const struct task_graph *graph)
{
    uint64_t *clocks = xcalloc(graph->activation_count, sizeof(*clocks));
    *out = (struct task_path){.is_critical = xcalloc(graph->vertex_count, sizeof(bool))};
    run_forwards(out, graph, clocks);
    free(clocks);
    uint32_t wanted = (uint32_t)graph->vertex_count - 1;
    for (uint32_t vertex = (uint32_t)graph->vertex_count; vertex-- > 0;) {
        out->is_critical[vertex] = vertex == wanted;
        if (vertex == wanted)
            wanted = step_back(out, graph, vertex);
    }
}

void task_path_free(struct task_path *path)
{
    free(path->is_critical);
    *path = (struct task_path){0};
}
