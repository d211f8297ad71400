/* SPDX-License-Identifier: MIT */
/* The tree of call paths. Recursion is folded past a depth, so that the tree stays bounded. */
#include "collectors/runtime/runtime.h"

enum {
    UNFOLDED_REPEATS_MAX = 32, /* of one function on a path */
    /* Mutual recursion has exponentially many paths; with this many nodes, fold it at once. */
    ROOMY_NODES_MAX = 1 << 15,
};

/* The callees of a folded call hang from the node that it was folded into. */
static struct runtime_node *host_of(const struct runtime_node *caller)
{
    struct runtime_node *nodes = this_thread.recorder->arena->nodes;
    return &nodes[caller->is_folded ? caller->parent : (size_t)(caller - nodes)];
}

struct runtime_node *tree_find_child(const struct runtime_node *caller, uint32_t function)
{
    struct runtime_node *nodes = this_thread.recorder->arena->nodes;
    const struct runtime_node *host = host_of(caller);
    struct runtime_node *overflow = this_thread.recorder->functions[function].overflow;
    if (caller->is_folded && !caller->parent)
        return overflow;
    for (uint32_t at = host->first_child; at; at = nodes[at].next_sibling)
        if (nodes[at].function == function)
            return &nodes[at];
    return overflow;
}

static size_t count_repeats(const struct runtime_node *host, uint32_t function)
{
    const struct runtime_node *nodes = this_thread.recorder->arena->nodes;
    size_t repeats = 0;
    for (; host != nodes; host = &nodes[host->parent])
        repeats += host->function == function;
    return repeats;
}

struct runtime_node *tree_add_child(const struct runtime_node *caller, uint32_t function,
                                    uintptr_t hook_caller)
{
    struct recorder *recorder = this_thread.recorder;
    struct runtime_arena *arena = recorder->arena;
    /* Each function keeps the room for one last node, which only counts. */
    const bool overflows =
        arena->node_count + this_process.plan->function_count >= RUNTIME_NODES_MAX;
    struct runtime_node *host = overflows ? arena->nodes : host_of(caller);
    const size_t repeats = count_repeats(host, function);
    struct runtime_node *node = &arena->nodes[arena->node_count];
    *node = (struct runtime_node){
        .next_timed = 1,
        .every = this_process.functions[function].every,
        .strata = recorder->functions[function].strata,
        .unsized_stratum = repeats || overflows ? STRATUM_DISCARDED : RUNTIME_STRATUM_UNSIZED,
        .function = function,
        .parent = (uint32_t)(host - arena->nodes),
        .is_folded = overflows ||
                     repeats >= (arena->node_count < ROOMY_NODES_MAX ? UNFOLDED_REPEATS_MAX : 1),
        .hook_caller = hook_caller,
    };
    /* Touch its page now, on our own time, and not inside the first call that states a size. */
    *(const char *volatile *)&recorder->functions[function].own_name = NULL;
    if (overflows) {
        recorder->functions[function].overflow = node;
        arena->is_full = true;
    } else {
        node->next_sibling = host->first_child;
        host->first_child = (uint32_t)arena->node_count;
    }
    atomic_signal_fence(memory_order_seq_cst); /* a kill must not leave half a node counted */
    arena->node_count++;
    return node;
}

void tree_count_stray(uint32_t function)
{
    struct runtime_arena *arena = this_thread.recorder->arena;
    for (struct runtime_stray *stray = arena->strays; stray < arena->strays + RUNTIME_STRAYS_MAX;
         stray++) {
        if (!stray->calls || stray->function == function) {
            stray->function = function;
            stray->calls++;
            return;
        }
    }
    arena->is_full = true;
}
