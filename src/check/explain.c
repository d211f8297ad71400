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

static int read_source_change(struct source_change *out, struct workspaces workspaces[SIDES])
{
    const struct run_context *context = workspaces[SIDE_NEW].context;
    const struct object_id *old = NULL, *new = NULL;
    if (workspaces_tree(&old, &workspaces[SIDE_OLD]) < 0 ||
        workspaces_tree(&new, &workspaces[SIDE_NEW]) < 0)
        return ERROR_FAILED;
    return source_change_read(out, &(struct scratch){context->repo, context->state},
                              context->prefix, old, new);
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

void explain_changes(struct comparison *comparison, size_t first,
                     const struct profile profiles[SIDES], struct workspaces workspaces[SIDES])
{
    struct source_change source = {0};
    bool is_read = false;
    for (size_t i = first; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        change->old_system = system_time(&profiles[SIDE_OLD], change);
        change->new_system = system_time(&profiles[SIDE_NEW], change);
        if (!is_explained_by(change, &profiles[SIDE_NEW].tree))
            continue;
        if (!is_read && profiles[SIDE_NEW].lines.count) {
            if (read_source_change(&source, workspaces) < 0) {
                comparison_warn(comparison, "no causes are named: %s", error_message());
                break;
            }
            is_read = true;
        }
        causes_find(&change->causes,
                    &(struct cause_request){&profiles[SIDE_OLD], &profiles[SIDE_NEW], &source,
                                            change->old_value, change->new_value,
                                            (change->verdict == VERDICT_REGRESSION) !=
                                                change->traits.higher_is_better});
    }
    source_change_free(&source);
}
