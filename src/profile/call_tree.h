/*
 * A call tree: the calls and the cost of each call path. A node holds only its own cost, and a
 * parent comes before its children, so one pass over the array does what would otherwise recurse.
 * Start from a zeroed tree.
 */
#ifndef PERF_PROFILE_CALL_TREE_H
#define PERF_PROFILE_CALL_TREE_H

#include "util/names.h"

/* The parent of a root. */
#define CALL_NONE UINT32_MAX

struct call_node {
    uint32_t parent;
    uint32_t function; /* its number in `functions` */
    double calls;
    double self;
};

struct call_tree {
    char *metric, *unit; /* of the cost */
    bool is_sampled;     /* its paths are estimates, and a rare one may be missing */
    bool lacks_calls;    /* the source has costs alone, as sampled stacks do */
    bool is_distorted;   /* measuring made much of its cost, so it has no shares and no culprits */
    double sample_cost;  /* what one sample of a clock stands for; or 0. See sampling_error.h. */
    struct names functions;
    struct call_node *nodes;
    size_t count, capacity;

    uint32_t *slots; /* private: finds a node by parent and function */
    size_t slot_count;
};

void call_tree_set_cost(struct call_tree *tree, const char *metric, const char *unit);
/* The node for a call of `function` from `parent`, which is added if it is new. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t function);
uint32_t call_tree_child_named(struct call_tree *tree, uint32_t parent, const char *name);
const char *call_tree_name(const struct call_tree *tree, uint32_t node);
/* Fills `out` with the nodes from a root down to `node`, and returns how many there are. */
size_t call_tree_path(uint32_t *out, const struct call_tree *tree, uint32_t node);

/* Adds the calls and costs of `other`, path by path. */
void call_tree_merge(struct call_tree *tree, const struct call_tree *other);
void call_tree_copy(struct call_tree *out, const struct call_tree *tree);
bool call_tree_equal(const struct call_tree *left, const struct call_tree *right);
void call_tree_free(struct call_tree *tree);

/* The cost of all nodes together. */
double call_tree_whole_cost(const struct call_tree *tree);
/* Each node's cost with that of all below it. The caller frees the array. */
NEVER_NULL double *call_tree_totals(const struct call_tree *tree);

struct function_figures {
    uint32_t function;
    double calls, self;
    double total;    /* counts each moment once, however deep the recursion */
    bool is_inlined; /* some of the total is on a path without calls */
};

/* One for each of `functions`, by number. The caller frees the array. */
NEVER_NULL struct function_figures *call_tree_functions(const struct call_tree *tree);
/* Sorts them by total, the largest first. */
void function_figures_sort(struct function_figures *figures, size_t count);

enum function_order { ORDER_TOTAL, ORDER_SELF, ORDER_CALLS, ORDER_MEAN, ORDER_NAME };

/* The total for each call, or 0 if there are no calls or they do not account for all of it. */
double function_figures_mean(const struct function_figures *figures);
/* Like call_tree_functions, but the largest first, or from A to Z. Ties go by total. */
NEVER_NULL struct function_figures *call_tree_functions_by(const struct call_tree *tree,
                                                           enum function_order order);

#endif
