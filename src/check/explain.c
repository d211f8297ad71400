#include "check/explain.h"

#include <math.h>

#include "util/error.h"
#include "util/text.h"

static bool is_explained_by(const struct change *change, const struct call_tree *tree)
{
    const enum scope scope = change->traits.scope;
    return policy_is_change(change->verdict) && tree->count &&
           text_equal(change->unit, tree->unit) &&
           (scope == SCOPE_RUN || scope == SCOPE_ALLOCATIONS);
}

static double system_time(const struct profile *profile, const struct change *change)
{
    const struct series *series = profile_find_sibling(
        profile, &(struct series){.name = change->name, .unit = change->unit}, "system");
    struct size_median medians[SIZE_MEDIANS_MAX];
    const size_t count = series ? series_size_medians(medians, series) : 0;
    for (size_t i = 0; i < count; i++)
        if (isnan(change->size) || medians[i].size == change->size)
            return medians[i].median;
    return NAN;
}

/* `source` is read when it is first needed, which `is_read` records. */
struct explainer {
    const struct run_context *context;
    struct object_id old_tree, new_tree;
    struct source_change source;
    bool is_read;
};

static int explain_change(struct change *change, struct explainer *explainer,
                          const struct profile *old, const struct profile *new)
{
    const struct run_context *context = explainer->context;
    /* Only lines are kept for the smaller sizes. */
    if ((change->is_at_smaller_size && !new->lines.count) ||
        !is_explained_by(change, new->tree.unit ? &new->tree : &old->tree))
        return 0;
    if (!explainer->is_read &&
        source_change_read(&explainer->source, &(struct scratch){context->repo, context->state},
                           context->prefix, &explainer->old_tree, &explainer->new_tree) < 0)
        return ERROR_FAILED;
    explainer->is_read = true;
    const bool has_grown =
        (change->verdict == VERDICT_REGRESSION) != change->traits.higher_is_better;
    struct profile parts[SIDES];
    causes_find(&change->causes,
                &(struct cause_request){
                    profile_focus(&parts[SIDE_OLD], old, change->name, change->size),
                    profile_focus(&parts[SIDE_NEW], new, change->name, change->size),
                    &explainer->source, change->old_value, change->new_value, has_grown});
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&parts[side]);
    return 0;
}

void explain_changes(struct comparison *comparison, size_t first,
                     const struct profile profiles[SIDES], struct workspaces workspaces[SIDES])
{
    const struct profile *old = &profiles[SIDE_OLD], *new = &profiles[SIDE_NEW];
    const struct object_id *old_tree = NULL, *new_tree = NULL;
    if (workspaces_tree(&old_tree, &workspaces[SIDE_OLD]) < 0 ||
        workspaces_tree(&new_tree, &workspaces[SIDE_NEW]) < 0)
        return;
    struct explainer explainer = {workspaces[SIDE_NEW].context, *old_tree, *new_tree};
    for (size_t i = first; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        change->old_system = system_time(old, change);
        change->new_system = system_time(new, change);
        if (explain_change(change, &explainer, old, new) < 0) {
            comparison_warn(comparison, "no causes are named: %s", error_message());
            break;
        }
    }
    source_change_free(&explainer.source);
}

/* The one profile with lines that a change can be of; NULL if there are none or several. */
static const struct profile *find_profile(const struct profile_list *list,
                                          const struct change *change)
{
    const struct profile *found = NULL;
    for (size_t i = 0; i < list->count; i++) {
        const struct profile *profile = &list->items[i];
        if (!text_equal(profile->header.job, change->job) ||
            !text_equal(profile->header.collector, change->collector))
            continue;
        if (found)
            return NULL;
        found = profile;
    }
    return found && found->lines.count && found->header.tree ? found : NULL;
}

void explain_stored_changes(struct comparison *comparison, const struct run_context *context,
                            const struct profile_list *old_list,
                            const struct profile_list *new_list)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        const struct profile *old = find_profile(old_list, change);
        const struct profile *new = find_profile(new_list, change);
        struct explainer explainer = {context};
        if (old && new && !change->causes.count &&
            object_id_parse(&explainer.old_tree, old->header.tree) &&
            object_id_parse(&explainer.new_tree, new->header.tree))
            explain_change(change, &explainer, old, new);
        source_change_free(&explainer.source);
    }
}
