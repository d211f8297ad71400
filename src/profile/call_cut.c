#include "profile/call_cut.h"

#include <stdlib.h>

void call_cut_below(struct call_tree *tree, struct call_log *log, const bool *marks)
{
    struct call_tree cut = {.is_sampled = tree->is_sampled,
                            .sample_cost = tree->sample_cost,
                            .is_distorted = tree->is_distorted,
                            .lacks_calls = tree->lacks_calls};
    call_tree_set_cost(&cut, tree->metric, tree->unit);
    uint32_t *places = xcalloc(tree->count, sizeof(*places));
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        const uint32_t parent = node->parent == CALL_NONE ? CALL_NONE : places[node->parent];
        places[i] = CALL_NONE;
        if (parent == CALL_NONE && !marks[i])
            continue;
        places[i] = call_tree_child_named(&cut, parent, call_tree_name(tree, i));
        cut.nodes[places[i]].calls += node->calls;
        cut.nodes[places[i]].self += node->self;
    }
    size_t kept = 0;
    for (size_t i = 0; i < log->count; i++) {
        struct call_record call = log->items[i];
        call.node = places[call.node];
        if (call.node != CALL_NONE)
            log->items[kept++] = call;
    }
    log->count = kept;
    free(places);
    call_tree_free(tree);
    *tree = cut;
}

/* A marked node's figures on their way up: at `node` in the tree, and `place` in the new one. */
struct carried_cost {
    uint32_t node, place;
    double calls, total;
};

static size_t find_outermost(struct carried_cost *costs, const struct call_tree *tree,
                             const bool *marks)
{
    double *totals = call_tree_totals(tree);
    bool *is_inside = xcalloc(tree->count, sizeof(*is_inside));
    size_t count = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        const bool is_nested = node->parent != CALL_NONE && is_inside[node->parent];
        is_inside[i] = is_nested || marks[i];
        if (marks[i] && !is_nested)
            costs[count++] = (struct carried_cost){i, CALL_NONE, node->calls, totals[i]};
    }
    free(is_inside);
    free(totals);
    return count;
}

/* Until the end, `self` holds a node's total. Returns how many costs go on. */
static size_t climb(struct call_tree *out, const struct call_tree *tree, struct carried_cost *costs,
                    size_t count, double whole, double least_share)
{
    for (size_t i = 0; i < count; i++) {
        struct carried_cost *cost = &costs[i];
        cost->place = call_tree_child(out, cost->place, tree->nodes[cost->node].function);
        cost->node = tree->nodes[cost->node].parent;
        out->nodes[cost->place].calls += cost->calls;
        out->nodes[cost->place].self += cost->total;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_small = whole > 0 && out->nodes[costs[i].place].self / whole < least_share;
        if (costs[i].node != CALL_NONE && !is_small)
            costs[kept++] = costs[i];
    }
    return kept;
}

size_t call_cut_callers(struct call_tree *out, const struct call_tree *tree, const bool *marks,
                        size_t depth, double least_share)
{
    enum { STEPS_FOR_ANY_TREE = 1000000, STEPS_PER_NODE = 16 };
    call_tree_copy(out, tree);
    out->count = 0;
    struct carried_cost *costs = xcalloc(tree->count, sizeof(*costs));
    size_t count = find_outermost(costs, tree, marks);
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += costs[i].total;
    for (size_t level = 0, steps = 0; count && level <= depth; level++) {
        steps += count;
        if (steps > STEPS_FOR_ANY_TREE + STEPS_PER_NODE * tree->count)
            depth = level;
        count = climb(out, tree, costs, count, whole, least_share);
    }
    for (size_t i = 0; i < out->count; i++)
        if (out->nodes[i].parent != CALL_NONE)
            out->nodes[out->nodes[i].parent].self -= out->nodes[i].self;
    free(costs);
    return depth;
}
