#include "tasks/precedence.h"

#include <stdlib.h>

#include "util/alloc.h"

void precedence_start(struct precedence *precedence, const struct task_graph *graph)
{
    *precedence =
        (struct precedence){graph, xcalloc(graph->activation_count, sizeof(struct merger))};
    for (uint32_t i = 0; i < graph->activation_count; i++)
        precedence->mergers[i].into = i;
}

void precedence_visit(struct precedence *precedence, uint32_t vertex)
{
    const struct task_graph *graph = precedence->graph;
    const struct task_vertex *at = &graph->vertices[vertex];
    precedence->vertex = vertex;
    for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        precedence->mergers[joined].into = at->activation;
    if (at->kind == VERTEX_END && at->activation)
        precedence->mergers[at->activation].pending_join = graph->activations[at->activation].join;
}

void precedence_free(struct precedence *precedence)
{
    free(precedence->mergers);
    *precedence = (struct precedence){0};
}
