#include "picture/call_change.h"

#include <stdlib.h>

#include "profile/sampling_error.h"
#include "util/buffer.h"
#include "util/number.h"

/* Of the old tree's cost. Sampling may miss a path below it. */
static const double SAMPLED_LEAST_SHARE = 0.01;

/* The paths that only the old tree has. */
struct losses {
    size_t count;
    double cost;
    uint32_t costliest; /* in the old tree */
};

static char *describe_losses(const struct losses *losses, const struct call_tree *old,
                             const double *totals)
{
    const uint32_t caller = old->nodes[losses->costliest].parent;
    struct buffer text = {0};
    buffer_printf(&text, "%zu call path%s gone, which took %s: %s", losses->count,
                  losses->count == 1 ? " is" : "s are", number_human(losses->cost, old->unit).text,
                  call_tree_name(old, losses->costliest));
    if (caller != CALL_NONE)
        buffer_printf(&text, " in %s", call_tree_name(old, caller));
    if (losses->count > 1)
        buffer_printf(&text, " (%s) is the largest",
                      number_human(totals[losses->costliest], old->unit).text);
    return buffer_detach(&text);
}

static void mark_chance(struct path_change *paths, const struct call_tree *old,
                        const struct call_tree *new)
{
    double *totals = call_tree_totals(new);
    for (size_t i = 0; i <= new->count; i++)
        paths[i].is_by_chance = sampling_explains(
            paths[i].old_total < 0 ? 0 : paths[i].old_total, old->sample_cost,
            i < new->count ? totals[i] : call_tree_whole_cost(new), new->sample_cost);
    free(totals);
}

void call_changes_find(struct call_changes *out, const struct call_tree *old,
                       const struct call_tree *new, bool is_sampled)
{
    /* The new tree's nodes keep their numbers in `both`, so those that are added have vanished. */
    struct call_tree both = {0};
    call_tree_copy(&both, new);
    uint32_t *node_of = xcalloc(old->count, sizeof(*node_of));
    double *totals = call_tree_totals(old);
    bool *is_missed = xcalloc(old->count, sizeof(*is_missed));
    const double least = is_sampled ? SAMPLED_LEAST_SHARE * call_tree_whole_cost(old) : 0;
    struct losses losses = {0};
    *out = (struct call_changes){xcalloc(new->count + 1, sizeof(*out->paths))};
    for (size_t i = 0; i < new->count; i++)
        out->paths[i].old_total = -1;
    for (uint32_t i = 0; i < old->count; i++) {
        const bool is_root = old->nodes[i].parent == CALL_NONE;
        const uint32_t caller = is_root ? CALL_NONE : node_of[old->nodes[i].parent];
        node_of[i] = call_tree_child_named(&both, caller, call_tree_name(old, i));
        if (is_root)
            out->paths[new->count].old_total += totals[i];
        if (node_of[i] < new->count) {
            out->paths[node_of[i]].old_total = totals[i];
            continue;
        }
        const bool is_topmost = is_root || caller < new->count;
        is_missed[i] = is_topmost
                           ? (is_sampled && totals[i] < least) ||
                                 sampling_explains(totals[i], old->sample_cost, 0, new->sample_cost)
                           : is_missed[old->nodes[i].parent];
        if (is_missed[i])
            continue;
        if (!losses.count++ || totals[i] > totals[losses.costliest])
            losses.costliest = i;
        losses.cost += old->nodes[i].self;
        if (is_topmost)
            out->paths[is_root ? new->count : caller].gone += totals[i];
    }
    mark_chance(out->paths, old, new);
    if (losses.count)
        out->gone_notice = describe_losses(&losses, old, totals);
    free(is_missed);
    free(totals);
    free(node_of);
    call_tree_free(&both);
}

void call_changes_free(struct call_changes *changes)
{
    free(changes->paths);
    free(changes->gone_notice);
}

unsigned path_change_grade(struct path_change change, double total)
{
    static const double factors[] = {1.05, 1.25, 2};
    if (change.is_by_chance)
        return COUNT_OF(factors);
    if (change.old_total < 0)
        return CHANGE_GRADE_NEW;
    unsigned grade = COUNT_OF(factors);
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        grade += total >= change.old_total * factors[i];
        grade -= change.old_total >= total * factors[i];
    }
    return grade;
}

const char *change_grade_name(unsigned grade)
{
    static const char *const names[CHANGE_GRADES] = {"−50%", "−20%", "−5%", "same",
                                                     "+5%",  "+25%", "2x",  "new"};
    return names[grade];
}

char *path_change_describe(struct path_change change, double total, const char *unit)
{
    if (change.old_total < 0)
        return xstrdup(change.is_by_chance ? "not sampled before, which may be chance" : "new");
    struct buffer text = {0};
    buffer_printf(&text, "was %s", number_human(change.old_total, unit).text);
    if (change.is_by_chance)
        buffer_add_text(&text, " (within the sampling error)");
    else if (change.old_total > 0 && total > 0)
        buffer_printf(&text, " (%s)", number_change(total / change.old_total).text);
    if (change.gone > 0)
        buffer_printf(&text, ", of which %s in calls that are gone",
                      number_human(change.gone, unit).text);
    return buffer_detach(&text);
}
