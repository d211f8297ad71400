#include "check/breaches.h"

#include <math.h>
#include <stdlib.h>

#include "policy/limits.h"
#include "timeline/summary.h"
#include "util/text.h"

struct finding {
    enum breach breach;
    struct breach_text text;
    struct size_median at;
};

static struct finding find_breach(const struct series *series)
{
    if (!series || !series->count)
        return (struct finding){BREACH_NONE};
    struct size_median points[SIZE_MEDIANS_MAX];
    struct limit_facts facts = {&series->traits,
                                points,
                                series_size_medians(points, series),
                                .class_name = series->growth.class_name,
                                .exponent = series->growth.exponent,
                                .since_ratio = NAN};
    summary_find_quartiles(&facts.lower_quartile, &facts.upper_quartile, series);
    const enum breach breach = limits_find_breach(&facts);
    return (struct finding){breach, limits_describe(breach, &facts, series->unit), *points};
}

/* A series that the old side lacks has no change yet. */
static struct change *change_of(struct comparison *comparison, size_t first,
                                const struct profile *profile, const struct series *series,
                                struct size_median at)
{
    for (size_t i = first; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        if (series_same_subject(series,
                                &(struct series){change->name, change->metric, change->unit}))
            return change;
    }
    struct change *change = comparison_add_change(comparison, &profile->header, series);
    change->verdict = VERDICT_UNCHANGED;
    change->evidence = policy_evidence(&series->traits, false);
    change->size = at.size;
    change->new_value = at.median;
    memcpy(change->to_class, series->growth.class_name, MODEL_NAME_MAX);
    change->to_exponent = *change->to_class ? series->growth.exponent : NAN;
    return change;
}

void breaches_judge(struct comparison *comparison, size_t first, const struct profile *old,
                    const struct profile *new)
{
    for (size_t i = 0; i < new->series_count; i++) {
        const struct series *series = &new->series[i];
        const struct ruling *ruling = &series->traits.ruling;
        if (!limits_exist(ruling) || !traits_are_judged(&series->traits))
            continue;
        if (ruling->worst_class && !*series->growth.class_name && new->outcome.kind == OUTCOME_OK)
            comparison_warn(comparison,
                            "%s has no class for %s, so the rule 'class: %s' could not be checked",
                            new->header.job, series->metric, ruling->worst_class);
        const struct finding now = find_breach(series);
        if (!now.breach)
            continue;
        const struct series *before = old ? profile_find_series(old, series) : NULL;
        struct change *change = change_of(comparison, first, new, series, now.at);
        const bool is_old = find_breach(before).breach == now.breach;
        change->breach = xformat("%s%s", now.text.text, is_old ? ", as on the old side" : "");
        /* A timing that pairs show to be the same lay on the limit before, too. */
        const bool may_be_noise =
            change->evidence != EVIDENCE_EXACT && change->verdict == VERDICT_UNCHANGED;
        if (is_old || !before || may_be_noise)
            continue;
        change->is_newly_breached = true;
        change->verdict = VERDICT_REGRESSION;
        change->is_of_growth |= now.breach == BREACH_CLASS;
    }
}

void breaches_enforce(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].breach)
            comparison->changes[i].verdict = VERDICT_REGRESSION;
}

void breaches_note_rules(struct comparison *comparison, const struct rule_set *rules,
                         const struct profile *profile)
{
    for (size_t i = 0; rules && i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        const struct rule_settings *settings = rule->options.values;
        char *warning = xformat("%s: the rule for name '%s' and metric '%s' matches no series of "
                                "%.*s%s",
                                rule->origin, settings->name, settings->metric,
                                (int)strcspn(profile->header.job, "["), profile->header.job,
                                rule->max.unit || rule->min.unit ? " in that unit" : "");
        /* A job that failed may have lacked the very series. */
        bool matches = profile->outcome.kind != OUTCOME_OK;
        for (size_t j = 0; j < profile->series_count && !matches; j++)
            matches = rule_matches(rule, &profile->series[j]);
        names_intern(matches ? &comparison->matched_rules : &comparison->unmatched_rules, warning);
        free(warning);
    }
}

void breaches_warn_of_idle_rules(struct comparison *comparison)
{
    const struct strlist *warnings = &comparison->unmatched_rules.list;
    for (size_t i = 0; i < warnings->count; i++)
        if (!names_has(&comparison->matched_rules, warnings->items[i]))
            comparison_warn(comparison, "%s", warnings->items[i]);
}
