#include "profile/call_cut.h"

#include <stdlib.h>

void call_cut_below(struct call_tree *tree, struct call_log *log, const bool *marks)
{
    struct call_tree cut = {.lacks_calls = tree->lacks_calls};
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
