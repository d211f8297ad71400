#include "profile/call_log.h"

#include <math.h>
#include <stdlib.h>

bool call_log_may_add(const struct call_log *log, const struct call_tree *tree, uint32_t node)
{
    const uint32_t parent = tree->nodes[node].parent;
    uint32_t open = log->count ? log->items[log->count - 1].node : CALL_NONE;
    while (open != parent && open != CALL_NONE)
        open = tree->nodes[open].parent;
    return open == parent;
}

void call_log_as_tree(struct call_tree *out, const struct call_log *log,
                      const struct call_tree *tree)
{
    uint32_t *latest = xcalloc(tree->count, sizeof(*latest));
    memset(latest, 0xFF, tree->count * sizeof(*latest));
    call_tree_copy(out, tree);
    out->count = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct call_record *call = &log->items[i];
        const struct call_node *path = &tree->nodes[call->node];
        const uint32_t caller = path->parent == CALL_NONE ? CALL_NONE : latest[path->parent];
        latest[call->node] = (uint32_t)i;
        *ARRAY_PUSH(out->nodes, out->count, out->capacity) =
            (struct call_node){caller, path->function, 1, (double)call->duration_ns};
        if (caller != CALL_NONE)
            out->nodes[caller].self = fmax(out->nodes[caller].self - (double)call->duration_ns, 0);
    }
    free(latest);
}

void call_log_copy(struct call_log *out, const struct call_log *log)
{
    *out = (struct call_log){xmemdup(log->items, log->count, sizeof(*log->items)), log->count,
                             log->count};
}

bool call_log_equal(const struct call_log *left, const struct call_log *right)
{
    bool is_equal = left->count == right->count;
    for (size_t i = 0; is_equal && i < left->count; i++)
        is_equal = left->items[i].node == right->items[i].node &&
                   left->items[i].start_ns == right->items[i].start_ns &&
                   left->items[i].duration_ns == right->items[i].duration_ns;
    return is_equal;
}

void call_log_free(struct call_log *log)
{
    free(log->items);
    *log = (struct call_log){0};
}
