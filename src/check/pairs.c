#include "check/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "check/breaches.h"
#include "check/culprits.h"
#include "check/rules.h"
#include "check/stored_sizes.h"
#include "check/superlinear.h"

/* Stored timings that are this much worse at a smaller size call for pairs there. */
static const double SUSPECT_THRESHOLD = 0.15;

/* The pairs report the size that got worse, which need not be the largest. */
static void note_smaller_size(struct change *change, const struct series *old,
                              const struct series *new)
{
    struct size_median before, after;
    if (change->verdict != VERDICT_REGRESSION || new->traits.scope == SCOPE_FUNCTION ||
        series_is_dense(new) || !series_shared_medians(&before, &after, old, new) ||
        !(change->size < after.size))
        return;
    const double ratio = after.median / before.median;
    change->is_at_smaller_size = !rules_is_trade(old, new, ratio);
    if (!change->is_at_smaller_size)
        change_take_pairing(change, &(struct pairing){"", VERDICT_IMPROVEMENT, ratio, NAN, NAN,
                                                      change->threshold, after.size, before.median,
                                                      after.median, change->samples});
}

static void add_change(struct comparison *out, const struct profile profiles[SIDES],
                       const struct series *new, const struct pairing *pairing, double padding)
{
    struct change *change = comparison_add_change(out, &profiles[SIDE_NEW].header, new);
    change_take_pairing(change, pairing);
    change->evidence = policy_evidence(&new->traits, true);
    change->is_slight = padding > change->old_value;
    if (pairing->is_identical)
        return;
    const struct series *old_samples = profile_find_series(&profiles[SIDE_OLD], new);
    const struct series *new_samples = profile_find_series(&profiles[SIDE_NEW], new);
    if (old_samples && new_samples) {
        note_smaller_size(change, old_samples, new_samples);
        rules_judge_growth(change, old_samples, new_samples);
    }
    culprits_name(change, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
    superlinear_judge(change, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
}

void pairs_conclude(struct comparison *out, struct pairs *pairs, const struct pipeline *pipeline)
{
    if (pairs->is_mismatched) {
        char *reason = rules_describe_methods(&pairs->profiles[SIDE_OLD].header,
                                              &pairs->profiles[SIDE_NEW].header);
        comparison_add_remark(out, &pairs->profiles[SIDE_NEW].header, JOB_INCOMPARABLE, reason,
                              NULL);
        free(reason);
        return;
    }
    for (enum side side = 0; side < SIDES; side++) {
        struct profile *profile = &pairs->profiles[side];
        for (size_t i = 0; i < profile->series_count; i++) {
            const struct series *values =
                profile_find_series(&pairs->values[side], &profile->series[i]);
            if (values)
                profile->series[i].traits.noise = values->traits.noise;
        }
        for (size_t i = 0; i < profile->tree.count; i++)
            profile->tree.nodes[i].self /= (double)pairs->count;
        if (profile->tree.sample_cost > 0) {
            const struct line_table *lines = &profile->lines;
            profile->tree.sample_cost /= (double)pairs->count;
            for (size_t i = 0; i < lines->count * lines->size_count; i++)
                lines->costs[i] = round(lines->costs[i] / (double)pairs->count);
        }
        rules_add_classes(profile, pipeline);
    }
    const size_t before = out->change_count + out->remark_count;
    const size_t first = out->change_count;
    struct pairing pairing;
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++)
        if (pairs_describe(&pairing, pairs, i))
            add_change(out, pairs->profiles, &pairs->values[SIDE_NEW].series[i], &pairing,
                       pairs->series[i].padding);
    rules_judge_followers(out, first);
    breaches_judge(out, first, &pairs->profiles[SIDE_OLD], &pairs->profiles[SIDE_NEW]);
    rules_judge_cases(out, &pairs->profiles[SIDE_OLD], &pairs->profiles[SIDE_NEW]);
    rules_judge_outcomes(out, &pairs->profiles[SIDE_OLD], &pairs->profiles[SIDE_NEW]);
    if (out->change_count + out->remark_count == before)
        comparison_add_remark(out, &pairs->profiles[SIDE_NEW].header, JOB_INCOMPARABLE,
                              "its runs gave no samples to compare", NULL);
}

/* The gate believes a count only once it has seen it repeat. */
static bool has_repeated(const struct series *series)
{
    struct size_median medians[SIZE_MEDIANS_MAX];
    return series->count >= 2 * series_size_medians(medians, series);
}

static double asked_threshold(const struct series *series, const struct gate_settings *gate)
{
    return policy_threshold(&series->traits, policy_evidence(&series->traits, true), gate);
}

/* "Unchanged" also holds under a wider threshold, and a change under a narrower one. */
static bool answers(const struct pairing *pairing, const struct series *old,
                    const struct series *new, const struct gate_settings *gate)
{
    if (!pairing || pairing->verdict == VERDICT_UNKNOWN || pairing->is_by_counts)
        return false;
    if (pairing->is_identical)
        return true;
    if (!pairing->pairs && !(has_repeated(old) && has_repeated(new)))
        return false;
    const double asked = asked_threshold(new, gate);
    return pairing->verdict == VERDICT_UNCHANGED ? pairing->threshold <= asked
                                                 : pairing->threshold >= asked;
}

/* The gate does not time a case that its count settles, and nor did the stored pairs. */
static bool needs_verdict(const struct profile profiles[SIDES], const struct series *new)
{
    const struct profile *profile = &profiles[SIDE_NEW];
    const char *base = profiles[SIDE_OLD].header.commit;
    const struct pairing *own = series_find_pairing(new, base);
    if (!rules_judge(new))
        return false;
    if (!profile->cases.count || (own && !own->is_by_counts))
        return true;
    const struct series *count = profile_find_sibling(
        profile, &(struct series){.name = new->name, .unit = (char[]){"count"}}, "instructions");
    const struct pairing *counted = count ? series_find_pairing(count, base) : NULL;
    return !counted || counted->verdict == VERDICT_REGRESSION || (own && own->pairs);
}

static bool answers_all(const struct profile profiles[SIDES], const struct gate_settings *gate)
{
    size_t answered = 0;
    for (size_t i = 0; i < profiles[SIDE_NEW].series_count; i++) {
        const struct series *new = &profiles[SIDE_NEW].series[i];
        const struct series *old = profile_find_series(&profiles[SIDE_OLD], new);
        if (!needs_verdict(profiles, new))
            continue;
        const struct pairing *pairing = series_find_pairing(new, profiles[SIDE_OLD].header.commit);
        if (!old || !answers(pairing, old, new, gate))
            return false;
        struct pairing suspect;
        if (!pairing->is_identical && pairing->verdict != VERDICT_REGRESSION &&
            stored_sizes_find_worse(
                &suspect, &profiles[SIDE_OLD], old, new,
                fmax(pairing->threshold, traits_are_exact(&new->traits) ? 0 : SUSPECT_THRESHOLD)))
            return false;
        answered++;
    }
    return answered > 0;
}

bool pairs_conclude_stored(struct comparison *out, struct profile profiles[SIDES],
                           const struct gate_settings *gate, const struct pipeline *pipeline)
{
    for (enum side side = 0; side < SIDES; side++)
        pipeline_select(&profiles[side], pipeline);
    if (!answers_all(profiles, gate))
        return false;
    for (enum side side = 0; side < SIDES; side++)
        rules_add_classes(&profiles[side], pipeline);
    const size_t first = out->change_count;
    for (size_t i = 0; i < profiles[SIDE_NEW].series_count; i++) {
        const struct series *new = &profiles[SIDE_NEW].series[i];
        if (!needs_verdict(profiles, new))
            continue;
        struct pairing pairing = *series_find_pairing(new, profiles[SIDE_OLD].header.commit);
        pairing.threshold = asked_threshold(new, gate);
        const double padding =
            policy_padding(&profiles[SIDE_OLD], profile_find_series(&profiles[SIDE_OLD], new),
                           (struct size_median){pairing.size, pairing.old_value});
        add_change(out, profiles, new, &pairing, padding);
    }
    rules_judge_followers(out, first);
    breaches_judge(out, first, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
    rules_judge_cases(out, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
    rules_judge_outcomes(out, &profiles[SIDE_OLD], &profiles[SIDE_NEW]);
    return true;
}
