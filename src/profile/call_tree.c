#include "profile/call_tree.h"

#include <stdlib.h>
#include <strings.h>

#include "util/text.h"

void call_tree_set_cost(struct call_tree *tree, const char *metric, const char *unit)
{
    replace_string(&tree->metric, metric);
    replace_string(&tree->unit, unit);
}

/* A slot holds a node's index plus one, or 0. */
static uint32_t *find_slot(const struct call_tree *tree, uint32_t parent, uint32_t function)
{
    const uint64_t hash = ((uint64_t)parent << 32 | function) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = (size_t)(hash >> 32 ^ hash >> 48);; at++) {
        uint32_t *slot = &tree->slots[at & (tree->slot_count - 1)];
        if (!*slot || (tree->nodes[*slot - 1].parent == parent &&
                       tree->nodes[*slot - 1].function == function))
            return slot;
    }
}

static void grow_slots(struct call_tree *tree)
{
    free(tree->slots);
    tree->slot_count = 64;
    while (tree->slot_count < tree->count * 4)
        tree->slot_count *= 2;
    tree->slots = xcalloc(tree->slot_count, sizeof(*tree->slots));
    for (size_t i = 0; i < tree->count; i++)
        *find_slot(tree, tree->nodes[i].parent, tree->nodes[i].function) = (uint32_t)i + 1;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t function)
{
    if (tree->count * 2 >= tree->slot_count)
        grow_slots(tree);
    uint32_t *slot = find_slot(tree, parent, function);
    if (!*slot) {
        *ARRAY_PUSH(tree->nodes, tree->count, tree->capacity) =
            (struct call_node){parent, function};
        *slot = (uint32_t)tree->count;
    }
    return *slot - 1;
}

uint32_t call_tree_child_named(struct call_tree *tree, uint32_t parent, const char *name)
{
    return call_tree_child(tree, parent, (uint32_t)names_intern(&tree->functions, name));
}

const char *call_tree_name(const struct call_tree *tree, uint32_t node)
{
    return tree->functions.list.items[tree->nodes[node].function];
}

size_t call_tree_path(uint32_t *out, const struct call_tree *tree, uint32_t node)
{
    size_t depth = 0;
    for (uint32_t at = node; at != CALL_NONE; at = tree->nodes[at].parent)
        depth++;
    for (size_t left = depth; left; node = tree->nodes[node].parent)
        out[--left] = node;
    return depth;
}

void call_tree_merge(struct call_tree *tree, const struct call_tree *other)
{
    if (other->sample_cost > 0) {
        const double held = call_tree_whole_cost(tree), added = call_tree_whole_cost(other);
        const double samples =
            (tree->sample_cost > 0 ? held / tree->sample_cost : 0) + added / other->sample_cost;
        tree->sample_cost = samples > 0 ? (held + added) / samples : 0;
    }
    uint32_t *places = xcalloc(other->count, sizeof(*places));
    tree->is_distorted |= other->is_distorted;
    for (uint32_t i = 0; i < other->count; i++) {
        const struct call_node *node = &other->nodes[i];
        places[i] = call_tree_child_named(
            tree, node->parent == CALL_NONE ? CALL_NONE : places[node->parent],
            call_tree_name(other, i));
        tree->nodes[places[i]].calls += node->calls;
        tree->nodes[places[i]].self += node->self;
    }
    free(places);
}

void call_tree_copy(struct call_tree *out, const struct call_tree *tree)
{
    *out = (struct call_tree){.is_sampled = tree->is_sampled,
                              .sample_cost = tree->sample_cost,
                              .is_distorted = tree->is_distorted,
                              .lacks_calls = tree->lacks_calls,
                              .count = tree->count,
                              .capacity = tree->count};
    call_tree_set_cost(out, tree->metric, tree->unit);
    for (size_t i = 0; i < tree->functions.list.count; i++)
        names_intern(&out->functions, tree->functions.list.items[i]);
    out->nodes = xmemdup(tree->nodes, tree->count, sizeof(*tree->nodes));
}

bool call_tree_equal(const struct call_tree *left, const struct call_tree *right)
{
    bool is_equal = left->count == right->count && left->lacks_calls == right->lacks_calls &&
                    left->is_distorted == right->is_distorted &&
                    left->sample_cost == right->sample_cost &&
                    text_equal(left->metric, right->metric) && text_equal(left->unit, right->unit);
    for (uint32_t i = 0; is_equal && i < left->count; i++) {
        const struct call_node *a = &left->nodes[i];
        const struct call_node *b = &right->nodes[i];
        is_equal = a->parent == b->parent && a->calls == b->calls && a->self == b->self &&
                   text_equal(call_tree_name(left, i), call_tree_name(right, i));
    }
    return is_equal;
}

void call_tree_free(struct call_tree *tree)
{
    call_tree_set_cost(tree, NULL, NULL);
    names_free(&tree->functions);
    free(tree->nodes);
    free(tree->slots);
    *tree = (struct call_tree){0};
}

double call_tree_whole_cost(const struct call_tree *tree)
{
    double whole = 0;
    for (size_t i = 0; i < tree->count; i++)
        whole += tree->nodes[i].self;
    return whole;
}

double *call_tree_totals(const struct call_tree *tree)
{
    double *totals = xcalloc(tree->count, sizeof(*totals));
    for (size_t i = tree->count; i-- > 0;) {
        totals[i] += tree->nodes[i].self;
        if (tree->nodes[i].parent != CALL_NONE)
            totals[tree->nodes[i].parent] += totals[i];
    }
    return totals;
}

/* Links each node to its first child and its next sibling, and returns the first root. */
static uint32_t link_nodes(uint32_t *first_child, uint32_t *next_sibling,
                           const struct call_tree *tree)
{
    uint32_t first_root = CALL_NONE;
    memset(first_child, 0xFF, tree->count * sizeof(*first_child));
    for (uint32_t i = (uint32_t)tree->count; i-- > 0;) {
        uint32_t *first =
            tree->nodes[i].parent == CALL_NONE ? &first_root : &first_child[tree->nodes[i].parent];
        next_sibling[i] = *first;
        *first = i;
    }
    return first_root;
}

struct function_figures *call_tree_functions(const struct call_tree *tree)
{
    struct function_figures *figures = xcalloc(tree->functions.list.count, sizeof(*figures));
    size_t *open_calls = xcalloc(tree->functions.list.count, sizeof(*open_calls));
    uint32_t *first_child = xcalloc(tree->count, sizeof(*first_child));
    uint32_t *next_sibling = xcalloc(tree->count, sizeof(*next_sibling));
    double *totals = call_tree_totals(tree);
    for (uint32_t i = 0; i < tree->functions.list.count; i++)
        figures[i].function = i;
    for (uint32_t at = link_nodes(first_child, next_sibling, tree); at != CALL_NONE;) {
        const struct call_node *node = &tree->nodes[at];
        figures[node->function].calls += node->calls;
        figures[node->function].self += node->self;
        figures[node->function].total += open_calls[node->function]++ ? 0 : totals[at];
        figures[node->function].is_inlined |= node->calls <= 0 && totals[at] > 0;
        uint32_t next = first_child[at];
        for (; next == CALL_NONE && at != CALL_NONE; at = tree->nodes[at].parent) {
            open_calls[tree->nodes[at].function]--;
            next = next_sibling[at];
        }
        at = next;
    }
    free(totals);
    free(next_sibling);
    free(first_child);
    free(open_calls);
    return figures;
}

static int compare_totals(const void *left, const void *right)
{
    const struct function_figures *a = left;
    const struct function_figures *b = right;
    return a->total != b->total ? (a->total < b->total ? 1 : -1)
                                : (a->function > b->function) - (a->function < b->function);
}

void function_figures_sort(struct function_figures *figures, size_t count)
{
    qsort(figures, count, sizeof(*figures), compare_totals);
}

double function_figures_mean(const struct function_figures *figures)
{
    return figures->calls > 0 && !figures->is_inlined ? figures->total / figures->calls : 0;
}

struct ranked_function {
    double value;
    const char *name;
    struct function_figures figures;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked_function *a = left;
    const struct ranked_function *b = right;
    if (a->value != b->value)
        return a->value < b->value ? 1 : -1;
    const int by_name = strcasecmp(a->name, b->name);
    return by_name ? by_name : compare_totals(&a->figures, &b->figures);
}

struct function_figures *call_tree_functions_by(const struct call_tree *tree,
                                                enum function_order order)
{
    const size_t count = tree->functions.list.count;
    struct function_figures *figures = call_tree_functions(tree);
    struct ranked_function *ranked = xcalloc(count, sizeof(*ranked));
    for (size_t i = 0; i < count; i++) {
        const double values[ORDER_NAME + 1] = {
            [ORDER_SELF] = figures[i].self,
            [ORDER_CALLS] = tree->lacks_calls ? 0 : figures[i].calls,
            [ORDER_MEAN] = tree->lacks_calls ? 0 : function_figures_mean(&figures[i]),
        };
        ranked[i] = (struct ranked_function){
            values[order], order == ORDER_NAME ? tree->functions.list.items[i] : "", figures[i]};
    }
    qsort(ranked, count, sizeof(*ranked), compare_ranked);
    for (size_t i = 0; i < count; i++)
        figures[i] = ranked[i].figures;
    free(ranked);
    return figures;
}
