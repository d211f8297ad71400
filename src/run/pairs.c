#include "run/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"
#include "util/text.h"

/* Stands for the logarithm of a ratio to or from zero, which ranks need only as "very far". */
static const double LOG_RATIO_MAX = 20;

static struct series *series_like(struct profile *profile, const struct series *like)
{
    struct series *series = profile_series(profile, like->name, like->metric, like->unit);
    series->traits = like->traits;
    return series;
}

static void keep_lines(struct line_table *kept, const struct line_table *lines)
{
    for (size_t i = 0; i < kept->size_count && lines->size_count; i++)
        if (kept->sizes[i] == lines->sizes[0] || isnan(kept->sizes[i]))
            return;
    line_table_merge(kept, lines);
}

void pairs_keep_run(struct pairs *pairs, enum side side, const struct profile *run)
{
    keep_lines(&pairs->profiles[side].lines, &run->lines);
    for (size_t i = 0; i < run->series_count; i++) {
        const struct series *samples = &run->series[i];
        struct series *kept = series_like(&pairs->profiles[side], samples);
        for (size_t j = 0; j < samples->count && (!kept->count || !kept->sizes == !samples->sizes);
             j++)
            series_add_from(kept, samples, j);
    }
}

/* Each value is of a whole run, so values that differ show that the count does not repeat. */
static void learn_noise(struct paired_series *series, struct series *values[SIDES],
                        const struct gate_settings *gate)
{
    struct traits *traits = &values[SIDE_NEW]->traits;
    if (!traits_are_exact(traits))
        return;
    if (series->is_unsteady)
        traits->noise = NOISE_TIMING;
    for (enum side side = 0; side < SIDES; side++)
        policy_learn_noise(values[side]);
    policy_share_noise(&values[SIDE_OLD]->traits, traits);
    if (traits_are_exact(traits))
        return;
    if (!series->is_unsteady)
        series->shift = SHIFT_OPEN;
    series->is_unsteady = true;
    series->threshold = policy_threshold(traits, EVIDENCE_PAIRED, gate);
}

static bool add_values(struct pairs *pairs, size_t place, const struct profile runs[SIDES],
                       const struct series *new)
{
    const struct series *old = profile_find_series(&runs[SIDE_OLD], new);
    struct size_median medians[SIDES];
    if (!new->count || !traits_are_judged(&new->traits) || !old ||
        !series_shared_medians(&medians[SIDE_OLD], &medians[SIDE_NEW], old, new))
        return false;
    struct series *values[SIDES] = {series_like(&pairs->values[SIDE_OLD], new),
                                    series_like(&pairs->values[SIDE_NEW], new)};
    const size_t index = (size_t)(values[SIDE_NEW] - pairs->values[SIDE_NEW].series);
    pairs->series =
        array_reserve(pairs->series, &pairs->series_capacity, index + 1, sizeof(*pairs->series));
    struct paired_series *series = &pairs->series[index];
    if (!values[SIDE_NEW]->count || series->place != place) {
        const bool is_unsteady = values[SIDE_NEW]->count && series->is_unsteady;
        *series = (struct paired_series){
            place, medians[SIDE_NEW].size, INFINITY,
            policy_threshold(&new->traits, policy_evidence(&new->traits, true), pairs->gate),
            .is_unsteady = is_unsteady};
        series_clear_samples(values[SIDE_OLD]);
        series_clear_samples(values[SIDE_NEW]);
    }
    /* It takes the least value, so that one slow run does not make the test less sensitive. */
    series->padding =
        fmin(series->padding, policy_padding(&runs[SIDE_OLD], old, medians[SIDE_OLD]));
    for (enum side side = 0; side < SIDES && values[side]->count < RATIO_PAIRS_MAX; side++)
        series_add(values[side], medians[side].median);
    values[SIDE_OLD]->traits.noise = old->traits.noise;
    learn_noise(series, values, pairs->gate);
    return true;
}

void pairs_add(struct pairs *pairs, size_t place, const struct profile runs[SIDES])
{
    const char *const methods[SIDES] = {runs[SIDE_OLD].header.method, runs[SIDE_NEW].header.method};
    if (!pairs->is_mismatched && methods[SIDE_OLD] && methods[SIDE_NEW] &&
        !text_equal(methods[SIDE_OLD], methods[SIDE_NEW])) {
        pairs->is_mismatched = true;
        for (enum side side = 0; side < SIDES; side++)
            replace_string(&pairs->profiles[side].header.method, methods[side]);
    }
    if (pairs->is_mismatched)
        return;
    bool has_values = false;
    for (size_t i = 0; i < runs[SIDE_NEW].series_count; i++)
        has_values |= add_values(pairs, place, runs, &runs[SIDE_NEW].series[i]);
    if (!has_values)
        return;
    pairs->count = pairs->place == place ? pairs->count + 1 : 1;
    pairs->place = place;
    for (enum side side = 0; side < SIDES; side++) {
        struct call_tree *tree = &pairs->profiles[side].tree;
        if (pairs->count == 1)
            call_tree_free(tree);
        call_tree_set_cost(tree, runs[side].tree.metric, runs[side].tree.unit);
        call_tree_merge(tree, &runs[side].tree);
        /* One run's counts stand for all, but its samples are too few to. */
        if (tree->sample_cost > 0) {
            if (pairs->count == 1)
                line_table_free(&pairs->profiles[side].lines);
            line_table_merge(&pairs->profiles[side].lines, &runs[side].lines);
        }
    }
}

/* A function may make a collector's top list in one run and miss it in the next. */
static bool is_regular(const struct pairs *pairs, size_t index)
{
    return pairs->series[index].place == pairs->place &&
           pairs->values[SIDE_NEW].series[index].count * 2 > pairs->count;
}

/* Fills `logs`, which has room for RATIO_PAIRS_MAX, and returns their number. */
static size_t take_logs(double *logs, const struct pairs *pairs, size_t index, double padding)
{
    const struct series *old = &pairs->values[SIDE_OLD].series[index];
    const struct series *new = &pairs->values[SIDE_NEW].series[index];
    for (size_t i = 0; i < new->count; i++) {
        const double before = old->values[i] + padding;
        const double after = new->values[i] + padding;
        if (before > 0 && after > 0)
            logs[i] = log(after / before);
        else if (before < 0 && after < 0)
            logs[i] = log(before / after);
        else
            logs[i] = LOG_RATIO_MAX * ((after > before) - (after < before));
    }
    return new->count;
}

bool pairs_have_repeated(const struct pairs *pairs)
{
    const struct profile *values = &pairs->values[SIDE_NEW];
    for (size_t i = 0; i < values->series_count; i++)
        if (is_regular(pairs, i) && !traits_are_exact(&values->series[i].traits))
            return false;
    return pairs->count > 1;
}

bool pairs_look(struct pairs *pairs, bool is_last)
{
    const struct profile *values = &pairs->values[SIDE_NEW];
    bool is_decided = true;
    for (size_t i = 0; i < values->series_count; i++) {
        struct paired_series *series = &pairs->series[i];
        if (series->shift != SHIFT_OPEN || !is_regular(pairs, i))
            continue;
        double logs[RATIO_PAIRS_MAX];
        const size_t count = take_logs(logs, pairs, i, series->padding);
        for (size_t j = 0; j < count && values->series[i].traits.higher_is_better; j++)
            logs[j] = -logs[j];
        const struct sequential_test test = {series->threshold,
                                             values->series_count * pairs->job_count};
        series->shift = sequential_decide(&test, logs, count, is_last);
        is_decided &= series->shift != SHIFT_OPEN;
    }
    return is_decided;
}

void pairs_take_as_exact(struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        const struct series *new = &pairs->values[SIDE_NEW].series[i];
        double logs[RATIO_PAIRS_MAX] = {0};
        take_logs(logs, pairs, i, pairs->series[i].padding);
        const enum verdict verdict =
            policy_judge(&new->traits, exp(logs[0]), pairs->series[i].threshold);
        pairs->series[i].shift = verdict == VERDICT_REGRESSION    ? SHIFT_UP
                                 : verdict == VERDICT_IMPROVEMENT ? SHIFT_DOWN
                                                                  : SHIFT_NONE;
    }
}

static enum verdict verdict_of(const struct pairs *pairs, size_t index)
{
    static const enum verdict verdicts[] = {[SHIFT_OPEN] = VERDICT_UNKNOWN,
                                            [SHIFT_NONE] = VERDICT_UNCHANGED,
                                            [SHIFT_UP] = VERDICT_REGRESSION,
                                            [SHIFT_DOWN] = VERDICT_IMPROVEMENT};
    return verdicts[pairs->series[index].shift];
}

bool pairs_describe(struct pairing *out, const struct pairs *pairs, size_t index)
{
    if (!is_regular(pairs, index))
        return false;
    const struct series *old = &pairs->values[SIDE_OLD].series[index];
    const struct series *new = &pairs->values[SIDE_NEW].series[index];
    double logs[RATIO_PAIRS_MAX];
    *out = (struct pairing){
        .verdict = verdict_of(pairs, index),
        .ratio = NAN,
        .low = NAN,
        .high = NAN,
        .threshold = pairs->series[index].threshold,
        .size = pairs->series[index].size,
        .old_value = order_median(old->values, old->count),
        .new_value = order_median(new->values, new->count),
        .pairs = take_logs(logs, pairs, index, 0),
    };
    const struct ratio ratio = ratio_of_pairs(logs, out->pairs, RATIO_REPORTED_ALPHA);
    if (out->old_value > 0 || out->old_value == out->new_value) {
        out->ratio = ratio.estimate;
        out->low = isfinite(ratio.high) ? ratio.low : NAN;
        out->high = isfinite(ratio.high) ? ratio.high : NAN;
    }
    return true;
}

void pairs_free(struct pairs *pairs)
{
    for (enum side side = 0; side < SIDES; side++) {
        profile_free(&pairs->profiles[side]);
        profile_free(&pairs->values[side]);
    }
    free(pairs->series);
}
