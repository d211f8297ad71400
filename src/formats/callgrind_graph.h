/*
 * What callgrind records: each function's own cost, and the calls and inclusive cost of each pair
 * of caller and callee. It has no call paths, so a tree can only be estimated from it.
 * Start from a zeroed graph.
 */
#ifndef PERF_FORMATS_CALLGRIND_GRAPH_H
#define PERF_FORMATS_CALLGRIND_GRAPH_H

#include "profile/call_tree.h"

/* A tree has at most this many nodes beyond one for each function and one for each pair. */
enum { CALLGRIND_EXTRA_NODES_MAX = 50000 };

struct callgrind_graph {
    struct call_tree table; /* private: a root for each function, and below it its callees */
};

/* The number of a function, which is added if it is new. */
uint32_t callgrind_graph_function(struct callgrind_graph *graph, const char *name);
void callgrind_graph_add_self(struct callgrind_graph *graph, uint32_t function, double cost);
void callgrind_graph_add_calls(struct callgrind_graph *graph, uint32_t caller, uint32_t callee,
                               double calls, double cost);

/*
 * Adds the graph to an empty tree. A function's cost is shared among its paths in proportion to
 * what its callers spent in it, and a call that closes a cycle counts at the callee's heaviest
 * path. Summed over its paths, each function's own cost and calls are exact.
 */
void callgrind_graph_unfold(struct call_tree *out, const struct callgrind_graph *graph);

#endif
