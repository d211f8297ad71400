#include "profile/task_graph.h"

#include <stdlib.h>

struct task_graph *task_graph_share(struct task_graph *graph)
{
    if (graph)
        graph->references++;
    return graph;
}

void task_graph_release(struct task_graph *graph)
{
    if (!graph || --graph->references)
        return;
    names_free(&graph->names);
    free(graph->sites);
    free(graph->vertices);
    free(graph->activations);
    free(graph->accesses);
    free(graph);
}

const char *vertex_kind_name(enum vertex_kind kind)
{
    static const char *const names[VERTEX_KINDS] = {
        "segment", "fork",     "wait", "group-wait", "choice",
        "end",     "allocate", "free", "read",       "write",
    };
    return names[kind];
}
