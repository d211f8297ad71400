#include "check/stored_sizes.h"

#include <math.h>
#include <stdlib.h>

#include "check/rules.h"
#include "stats/ratio.h"

/* Without an interval to share out among the sizes, a noisy ratio must be this much larger. */
static const double LONE_SAMPLE_MARGIN = 4.0 / 3;
/* And this much, to speak against pairs at the largest size. */
static const double PAIRED_MARGIN = 2;

static size_t gather(double *out, const struct series *series, double size, double padding)
{
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (series->sizes[i] == size)
            out[count++] = series->values[i] + padding;
    return count;
}

static struct ratio ratio_at(size_t *samples, const struct series *old, const struct series *new,
                             double size, double padding, double alpha)
{
    double *before = xcalloc(old->count, sizeof(double));
    double *after = xcalloc(new->count, sizeof(double));
    const size_t old_count = gather(before, old, size, padding);
    const size_t new_count = gather(after, new, size, padding);
    const struct ratio ratio = ratio_of_groups(before, old_count, after, new_count, alpha);
    *samples = old_count < new_count ? old_count : new_count;
    free(before);
    free(after);
    return ratio;
}

/* `at` has the size and the old value. */
static bool is_worse(const struct profile *profile, const struct series *old,
                     const struct series *new, struct size_median at, double least, double alpha)
{
    size_t samples = 0;
    const struct ratio ratio =
        ratio_at(&samples, old, new, at.size, policy_padding(profile, old, at), alpha);
    const double severity = policy_severity(&new->traits, ratio.estimate, false);
    if (traits_are_exact(&new->traits))
        return severity > least;
    const bool is_sure = isfinite(ratio.high) && (ratio.low > 1 || ratio.high < 1);
    return severity > least * (is_sure ? 1 : LONE_SAMPLE_MARGIN);
}

bool stored_sizes_find_worse(struct pairing *out, const struct profile *profile,
                             const struct series *old, const struct series *new, double threshold)
{
    struct size_median before[SIZE_MEDIANS_MAX], after[SIZE_MEDIANS_MAX], old_top, new_top;
    /* The smaller calls of a function are too short to judge. */
    if (!old->sizes || !new->sizes || new->traits.scope == SCOPE_FUNCTION ||
        !series_shared_medians(&old_top, &new_top, old, new))
        return false;
    const size_t old_count = series_size_medians(before, old);
    const size_t new_count = series_size_medians(after, new);
    const double top = policy_severity(&new->traits, new_top.median / old_top.median, false);
    const double luck = traits_are_exact(&new->traits) || !isfinite(top) ? 1 : fmax(top, 1);
    double most = 0;
    *out = (struct pairing){0};
    for (size_t i = 0; i < new_count; i++)
        for (size_t j = 0; j < old_count; j++) {
            const struct size_median at = before[j];
            if (at.size != after[i].size || at.size >= new_top.size || at.median < 0 ||
                at.median == after[i].median)
                continue;
            const double severity =
                policy_severity(&new->traits, after[i].median / at.median, false);
            if (severity <= most || !is_worse(profile, old, new, at, luck * (1 + threshold),
                                              RATIO_REPORTED_ALPHA / (double)new_count))
                continue;
            most = severity;
            *out = (struct pairing){.verdict = VERDICT_REGRESSION,
                                    .threshold = threshold,
                                    .size = at.size,
                                    .old_value = at.median,
                                    .new_value = after[i].median};
        }
    if (!(most > 0))
        return false;
    const struct ratio ratio = ratio_at(&out->pairs, old, new, out->size, 0, RATIO_REPORTED_ALPHA);
    out->ratio = ratio.estimate;
    out->low = isfinite(ratio.high) ? ratio.low : NAN;
    out->high = isfinite(ratio.high) ? ratio.high : NAN;
    return true;
}

/* A busy machine delays many short runs, but hardly all of them. */
static bool are_all_worse(const struct series *new, const struct pairing *worse)
{
    for (size_t i = 0; i < new->count; i++)
        if (new->sizes[i] == worse->size &&
            policy_severity(&new->traits, new->values[i] / worse->old_value, false) <=
                1 + worse->threshold)
            return false;
    return true;
}

void stored_sizes_judge(struct change *change, const struct profile *profile,
                        const struct series *old, const struct series *new, double threshold)
{
    struct pairing worse;
    if (change->evidence == EVIDENCE_PAIRED)
        threshold = (1 + threshold) * PAIRED_MARGIN - 1;
    if (change->verdict == VERDICT_REGRESSION || rules_is_trade(old, new, change->ratio) ||
        !stored_sizes_find_worse(&worse, profile, old, new, threshold) ||
        !are_all_worse(new, &worse))
        return;
    change_take_pairing(change, &worse);
    change->evidence = policy_evidence(&new->traits, false);
    change->is_of_growth = false;
    change->is_at_smaller_size = true;
}
