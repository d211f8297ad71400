/*
 * A program's scheme: its trace, folded by source position into a flow chart for each procedure.
 *
 * The nodes of a procedure stand together, its start first, in an order in which only the edges of
 * loops lead back. Procedures stand in the order in which they first ran.
 */
#ifndef PERF_TASKS_SCHEME_H
#define PERF_TASKS_SCHEME_H

#include "tasks/path.h"

enum scheme_kind {
    SCHEME_START,  /* stands for a procedure's activations, and for no vertex */
    SCHEME_ACTION, /* a segment, or a memory operation with the segment after it */
    SCHEME_CHOICE,
    SCHEME_CALL,
    SCHEME_SYNC,
    SCHEME_END,
};

/* Branches from this one on count as one, so that a choice by a counter stays small. */
enum { SCHEME_BRANCH_OTHER = 8 };

struct scheme_node {
    enum scheme_kind kind;
    enum vertex_kind vertex_kind; /* what it begins with */
    uint32_t site;
    uint32_t start;  /* of its procedure */
    uint32_t callee; /* the start that a call leads to; otherwise TASK_NONE */
    uint32_t count;
    uint64_t work, critical; /* ns, in all and on the critical path; a start has its procedure's */
    uint32_t first_edge, edge_count; /* those that leave it */
};

struct scheme_edge {
    uint32_t from, to, count;
    uint32_t branch; /* after a choice; otherwise TASK_NONE */
};

struct scheme {
    struct scheme_node *nodes;
    struct scheme_edge *edges;
    size_t node_count, edge_count;
    uint32_t *node_of; /* for each vertex */
};

void scheme_fold(struct scheme *out, const struct task_graph *graph, const struct task_path *path);
void scheme_free(struct scheme *scheme);

/* "start", "action", "choice", "call", "sync" or "end". */
const char *scheme_kind_name(enum scheme_kind kind);

#endif
