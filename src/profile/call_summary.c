#include "profile/call_summary.h"

#include <math.h>
#include <stdlib.h>

/* Ranking by total alone would fill the places with main and its wrappers. */
#define TOTAL_WEIGHT 0.1

void profile_merge_calls(struct profile *profile, const struct profile *other)
{
    struct call_log *calls = &profile->calls;
    const bool keeps_calls = (calls->count || !profile->tree.count) &&
                             (other->calls.count || !other->tree.count) &&
                             calls->count + other->calls.count <= CALL_LOG_MAX;
    call_tree_merge(&profile->tree, &other->tree);
    if (!keeps_calls) {
        call_log_free(calls);
        return;
    }
    uint32_t *places = xcalloc(other->tree.count, sizeof(*places));
    for (size_t i = 0; i < other->calls.count; i++) {
        struct call_record call = other->calls.items[i];
        const uint32_t parent = other->tree.nodes[call.node].parent;
        call.node = places[call.node] =
            call_tree_child_named(&profile->tree, parent == CALL_NONE ? CALL_NONE : places[parent],
                                  call_tree_name(&other->tree, call.node));
        *ARRAY_PUSH(calls->items, calls->count, calls->capacity) = call;
    }
    free(places);
}

void call_tree_average(struct call_tree *tree, size_t runs)
{
    tree->sample_cost /= (double)runs;
    for (size_t i = 0; i < tree->count; i++) {
        tree->nodes[i].calls = ceil(tree->nodes[i].calls / (double)runs);
        tree->nodes[i].self = round(tree->nodes[i].self / (double)runs);
    }
}

static int compare_weights(const void *left, const void *right)
{
    const struct function_figures *a = left;
    const struct function_figures *b = right;
    const double lead = (a->self - b->self) + TOTAL_WEIGHT * (a->total - b->total);
    return lead != 0 ? (lead < 0 ? 1 : -1)
                     : (a->function > b->function) - (a->function < b->function);
}

size_t function_figures_keep_top(struct function_figures *figures, size_t count, size_t top)
{
    qsort(figures, count, sizeof(*figures), compare_weights);
    return count < top ? count : top;
}
