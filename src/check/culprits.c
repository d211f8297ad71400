#include "check/culprits.h"

#include <math.h>
#include <stdlib.h>

#include "profile/sampling_error.h"
#include "profile/size_tree.h"
#include "util/text.h"

enum { CULPRITS_MAX = 3 };

/*
 * Adds each function's own cost, under `root` if the tree has a function of that name. The factor
 * is negative for the old side.
 */
static void add_own_costs(struct call_tree *flat, double factor, const struct call_tree *tree,
                          const char *root)
{
    size_t number = 0;
    const bool has_root = names_find(&number, &tree->functions, root);
    bool *is_inside = xcalloc(tree->count, sizeof(*is_inside));
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        is_inside[i] = !has_root || node->function == number ||
                       (node->parent != CALL_NONE && is_inside[node->parent]);
        if (!is_inside[i])
            continue;
        const uint32_t place = call_tree_child_named(flat, CALL_NONE, call_tree_name(tree, i));
        flat->nodes[place].self += factor * node->self;
        flat->nodes[place].calls += factor < 0 ? -factor * node->self : 0;
    }
    free(is_inside);
}

/* `flat` has a root for each function: `self` holds its difference, and `calls` its old cost. */
static void pick_culprits(struct change *change, struct call_tree *flat, double sign)
{
    double unexplained = 0;
    for (size_t i = 0; i < flat->count; i++)
        unexplained += fmax(sign * flat->nodes[i].self, 0);
    change->culprits = xcalloc(CULPRITS_MAX, sizeof(*change->culprits));
    change->culprit_unit = xstrdup(change->unit);
    for (const double enough = unexplained / 10;
         flat->nodes && unexplained > enough && change->culprit_count < CULPRITS_MAX;) {
        uint32_t worst = 0;
        for (uint32_t i = 1; i < flat->count; i++)
            worst = sign * flat->nodes[i].self > sign * flat->nodes[worst].self ? i : worst;
        struct call_node *node = &flat->nodes[worst];
        change->culprits[change->culprit_count++] = (struct culprit){
            xstrdup(call_tree_name(flat, worst)), node->calls, node->calls + node->self};
        unexplained -= sign * node->self;
        node->self = 0;
    }
}

/* Sizes are exact, so even a change below the threshold has its causes. */
static void name_resized_symbols(struct change *change, const struct call_tree *old,
                                 const struct call_tree *new)
{
    if (change->new_value == change->old_value)
        return;
    struct call_tree flat = {0}, old_parts, new_parts;
    size_tree_flatten(&old_parts, old, new, change->name, change->metric);
    size_tree_flatten(&new_parts, new, old, change->name, change->metric);
    add_own_costs(&flat, -1, &old_parts, "");
    add_own_costs(&flat, 1, &new_parts, "");
    pick_culprits(change, &flat, change->new_value > change->old_value ? 1 : -1);
    call_tree_free(&new_parts);
    call_tree_free(&old_parts);
    call_tree_free(&flat);
}

/* A wrapper calls nothing else that allocates, and has several callers or a telling name. */
static bool looks_like_wrapper(const struct call_tree *tree, const char *name)
{
    size_t number = 0;
    if (*name == '[' || !names_find(&number, &tree->functions, name))
        return false;
    uint32_t last_caller = CALL_NONE;
    bool is_shared = false;
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        const uint32_t caller =
            node->parent == CALL_NONE ? CALL_NONE : tree->nodes[node->parent].function;
        if (caller == number)
            return false;
        if (node->function != number)
            continue;
        is_shared |= last_caller != CALL_NONE && caller != last_caller;
        last_caller = caller;
    }
    return is_shared || strcasestr(name, "alloc");
}

/* A stored tree of allocations may be of another size than the change, or the sum over all. */
static double scale_to_value(const struct call_tree *tree, enum scope scope, double value)
{
    const double whole = call_tree_whole_cost(tree);
    return scope == SCOPE_ALLOCATIONS && whole > 0 ? value / whole : 1;
}

static void name_in_trees(struct change *change, const struct call_tree *old,
                          const struct call_tree *new)
{
    const enum scope scope = change->traits.scope;
    if (!old->count || !new->count || !text_equal(change->unit, new->unit) || scope == SCOPE_NONE ||
        old->is_distorted || new->is_distorted)
        return;
    if (scope == SCOPE_FILE) {
        name_resized_symbols(change, old, new);
        return;
    }
    if (change->verdict != VERDICT_REGRESSION && change->verdict != VERDICT_IMPROVEMENT)
        return;
    struct call_tree flat = {0};
    const char *root = scope == SCOPE_FUNCTION ? change->name : "";
    add_own_costs(&flat, -scale_to_value(old, scope, change->old_value), old, root);
    add_own_costs(&flat, scale_to_value(new, scope, change->new_value), new, root);
    for (struct call_node *node = flat.nodes; node && node < flat.nodes + flat.count; node++)
        if (sampling_explains(node->calls, old->sample_cost, node->calls + node->self,
                              new->sample_cost))
            node->self = 0;
    pick_culprits(change, &flat, change->verdict == VERDICT_REGRESSION ? 1 : -1);
    for (size_t i = 0; i < change->culprit_count && scope == SCOPE_ALLOCATIONS; i++)
        change->culprits[i].may_be_wrapper = looks_like_wrapper(new, change->culprits[i].name);
    call_tree_free(&flat);
}

void culprits_name(struct change *change, const struct profile *old, const struct profile *new)
{
    if ((!policy_is_change(change->verdict) && change->traits.scope != SCOPE_FILE) ||
        (change->is_at_smaller_size && !new->lines.count))
        return;
    struct profile old_part, new_part;
    name_in_trees(change, &profile_focus(&old_part, old, change->name, change->size)->tree,
                  &profile_focus(&new_part, new, change->name, change->size)->tree);
    profile_free(&new_part);
    profile_free(&old_part);
}
