/*
 * The trace graph of one run of a fork-join program.
 *
 * Vertices stand in the order of a run on one processor: a fork, then all of the activation that
 * it starts, and then the forker's next vertex. Every edge points forwards, so one pass does what
 * would otherwise recurse. The edges are implied:
 *
 *     from each vertex to the next of its activation     task_graph_next
 *     from a fork to its activation's first vertex       the one after the fork
 *     from an end to the wait that joins it              `join`; backwards, task_graph_joined
 *
 * A graph is made by task_builder.h, which admits only sound ones. It never changes afterwards,
 * and copies of a profile share it.
 */
#ifndef PERF_PROFILE_TASK_GRAPH_H
#define PERF_PROFILE_TASK_GRAPH_H

#include "util/names.h"

#define TASK_NONE UINT32_MAX

enum { TASK_VERTICES_MAX = 50000000, TASK_SITES_MAX = 1 << 20 };

/* Stored by number, so new kinds go last. */
enum vertex_kind {
    VERTEX_SEGMENT,    /* value: its time in ns */
    VERTEX_FORK,       /* value: the activation that it starts */
    VERTEX_WAIT,       /* for the activation's own children */
    VERTEX_GROUP_WAIT, /* for all that was started since some point, at any depth */
    VERTEX_CHOICE,     /* value: the branch taken */
    VERTEX_END,        /* the root's also joins whatever nobody waited for */
    VERTEX_ALLOCATE,   /* value, for these four: the number of its access */
    VERTEX_FREE,
    VERTEX_READ,
    VERTEX_WRITE,
    VERTEX_KINDS,
};

struct task_vertex {
    uint64_t value;
    uint32_t activation;
    uint32_t site : 24; /* a segment has the site at which it begins */
    uint32_t kind : 8;
};

/* A place in the source. Names are numbers in `names`; what is unknown is "" or 0. */
struct task_site {
    uint32_t function, file, line;
    uint32_t text; /* the source line */
};

/* Numbered in the order in which they start; 0 is the program itself. */
struct activation {
    uint32_t procedure;   /* a site, whose function is the procedure's name */
    uint32_t fork, end;   /* vertices; the root's fork is TASK_NONE */
    uint32_t join;        /* the vertex that waits for it; TASK_NONE for the root */
    uint32_t next_joined; /* another activation with that join, or TASK_NONE */
};

/* `count` elements from byte `offset` of a block. Blocks have numbers that are never reused. */
struct task_access {
    uint64_t offset, count;
    uint32_t
        block; /* TASK_NONE for memory that was not allocated as shared: offset is an address */
    uint32_t element_size;
};

struct task_graph {
    struct names names;
    struct task_site *sites;
    struct task_vertex *vertices;
    struct activation *activations;
    struct task_access *accesses;
    size_t site_count, vertex_count, activation_count, access_count;

    size_t references; /* private */
};

/* Another owner for the same graph. Both take NULL. */
struct task_graph *task_graph_share(struct task_graph *graph);
void task_graph_release(struct task_graph *graph);

/* "segment", "fork", "wait", "group-wait", "choice", "end", "allocate", "free", "read", "write". */
const char *vertex_kind_name(enum vertex_kind kind);

static inline bool vertex_is_access(const struct task_vertex *vertex)
{
    return vertex->kind >= VERTEX_ALLOCATE;
}

static inline const char *task_graph_name(const struct task_graph *graph, uint32_t name)
{
    return graph->names.list.items[name];
}

/* The next vertex of the same activation, or TASK_NONE after its end. */
static inline uint32_t task_graph_next(const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    if (at->kind == VERTEX_END)
        return TASK_NONE;
    return (at->kind == VERTEX_FORK ? graph->activations[at->value].end : vertex) + 1;
}

/* The one before in the same activation; for a first vertex, its fork or TASK_NONE. */
static inline uint32_t task_graph_previous(const struct task_graph *graph, uint32_t vertex)
{
    if (!vertex)
        return TASK_NONE;
    const struct task_vertex *before = &graph->vertices[vertex - 1];
    return before->kind == VERTEX_END ? graph->activations[before->activation].fork : vertex - 1;
}

/* The first activation that a vertex waits for, or TASK_NONE. `next_joined` leads to the rest. */
static inline uint32_t task_graph_joined(const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    return at->kind == VERTEX_WAIT || at->kind == VERTEX_GROUP_WAIT || at->kind == VERTEX_END
               ? (uint32_t)at->value
               : TASK_NONE;
}

/* The activation that started this one, or TASK_NONE. */
static inline uint32_t task_graph_parent(const struct task_graph *graph, uint32_t activation)
{
    return activation ? graph->vertices[graph->activations[activation].fork].activation : TASK_NONE;
}

/* The name of an activation's procedure, as a number in `names`. */
static inline uint32_t task_graph_procedure(const struct task_graph *graph, uint32_t activation)
{
    return graph->sites[graph->activations[activation].procedure].function;
}

#endif
