/* What pictures and exports call the pieces of a task graph. Users' text is cleaned and cut. */
#ifndef PERF_TASKS_WORDS_H
#define PERF_TASKS_WORDS_H

#include "tasks/outline.h"
#include "tasks/scheme.h"
#include "util/alloc.h"

/* One of the graph's names, without the blanks before it. */
NEVER_NULL char *task_words_name(const struct task_graph *graph, uint32_t name);
/* "heat.c:42", without the folder; or the function, where the file is unknown. */
NEVER_NULL char *task_words_place(const struct task_graph *graph, uint32_t site);
/* "segment of 1.20 ms", "fork of NextLayer", "read 64 × 8 B". */
NEVER_NULL char *task_words_vertex(const struct task_graph *graph, uint32_t vertex);

/* "NextLayer"; for a stretch, "12 × NextLayer" or "300 steps". */
NEVER_NULL char *task_words_part(const struct outline *outline, uint32_t number);
/* "1.20 ms · 21 inside" */
NEVER_NULL char *task_words_part_figures(const struct outline_part *part);
/* The option of the view `graph` that draws just this part. */
NEVER_NULL char *task_words_part_option(const struct outline *outline, uint32_t number);

/* A node's source line, or what it does where that is unknown; "" for a plain segment. */
NEVER_NULL char *task_words_node(const struct task_graph *graph, const struct scheme *scheme,
                                 uint32_t number);
/* "heat.c:42 · ×340 · 1.20 ms" */
NEVER_NULL char *task_words_node_figures(const struct task_graph *graph,
                                         const struct scheme_node *node);
/* "yes ×12", "×3", or "" for the only way on. */
NEVER_NULL char *task_words_edge(const struct scheme *scheme, const struct scheme_edge *edge);

#endif
