#include "profile/call_summary.h"

#include <math.h>
#include <stdlib.h>

/* Ranking by total alone would fill the places with main and its wrappers. */
#define TOTAL_WEIGHT 0.1

void call_tree_average(struct call_tree *tree, size_t runs)
{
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
