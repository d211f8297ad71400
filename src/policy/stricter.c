#include "policy/stricter.h"

#include "policy/limits.h"
#include "policy/policy.h"
#include "stats/model.h"
#include "util/text.h"

static double threshold_of(const struct strictness *side)
{
    return policy_threshold(&side->traits, policy_evidence(&side->traits, true), side->gate);
}

static bool raises_max(const struct ruling *old, const struct ruling *new)
{
    return old->max && (!new->max || *new->max > *old->max);
}

static bool lowers_min(const struct ruling *old, const struct ruling *new)
{
    return old->min && (!new->min || *new->min < *old->min);
}

static bool raises_class(const struct ruling *old, const struct ruling *new)
{
    return old->worst_class &&
           (!new->worst_class || model_find(new->worst_class) > model_find(old->worst_class));
}

struct ruling stricter_join(const struct strictness *old, const struct strictness *new)
{
    const struct ruling *before = &old->traits.ruling;
    struct ruling joined = new->traits.ruling;
    if (!traits_are_judged(&old->traits))
        return joined;
    joined.is_ignored = false;
    joined.is_named |= before->is_named;
    if (threshold_of(old) < threshold_of(new))
        joined.threshold = threshold_of(old);
    joined.max = raises_max(before, &joined) ? before->max : joined.max;
    joined.min = lowers_min(before, &joined) ? before->min : joined.min;
    joined.worst_class = raises_class(before, &joined) ? before->worst_class : joined.worst_class;
    return joined;
}

char *stricter_describe_loosening(const struct strictness *old, const struct strictness *new)
{
    const struct ruling *before = &old->traits.ruling, *after = &new->traits.ruling;
    if (!traits_are_judged(&old->traits))
        return NULL;
    if (!traits_are_judged(&new->traits))
        return xstrdup("is no longer judged");
    if (threshold_of(old) < threshold_of(new))
        return xformat("has a threshold of %g%% in place of %g%%", 100 * threshold_of(new),
                       100 * threshold_of(old));
    if (raises_max(before, after))
        return xstrdup(after->max ? "has a higher 'max'" : "has lost its 'max'");
    if (lowers_min(before, after))
        return xstrdup(after->min ? "has a lower 'min'" : "has lost its 'min'");
    if (raises_class(before, after))
        return xformat("may now be worse than %s", before->worst_class);
    if (before->since && !text_equal(before->since, after->since))
        return xformat("is no longer held to %s", before->since);
    if (before->since &&
        limits_since_threshold(&old->traits, true) < limits_since_threshold(&new->traits, true))
        return xformat("may now creep further from %s", before->since);
    return NULL;
}
