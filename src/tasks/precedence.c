#include "tasks/precedence.h"

#include <stdlib.h>

#include "util/alloc.h"

void precedence_start(struct precedence *precedence, const struct task_graph *graph)
{
    *precedence = (struct precedence){graph, xcalloc(graph->activation_count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < graph->activation_count; i++)
        precedence->merged_into[i] = i;
}

void precedence_visit(struct precedence *precedence, uint32_t vertex)
{
    const struct task_graph *graph = precedence->graph;
    precedence->vertex = vertex;
    for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        precedence->merged_into[joined] = graph->vertices[vertex].activation;
}

void precedence_free(struct precedence *precedence)
{
    free(precedence->merged_into);
    *precedence = (struct precedence){0};
}
