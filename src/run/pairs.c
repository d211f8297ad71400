#include "run/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sorted_samples.h"
#include "util/order.h"
#include "util/text.h"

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

static bool is_taken_in(const struct pairs *pairs, const char *name, double size)
{
    return !pairs->timed.count || case_list_find(&pairs->timed, name, size);
}

void pairs_keep_run(struct pairs *pairs, enum side side, const struct profile *run)
{
    case_list_merge(&pairs->profiles[side].cases, &run->cases);
    profile_merge_remarks(&pairs->profiles[side], run);
    keep_lines(&pairs->profiles[side].lines, &run->lines);
    for (size_t i = 0; i < run->series_count; i++) {
        const struct series *samples = &run->series[i];
        struct series *kept = NULL;
        for (size_t j = 0; j < samples->count; j++) {
            if (!is_taken_in(pairs, samples->name, samples->sizes ? samples->sizes[j] : NAN))
                continue;
            kept = kept ? kept : series_like(&pairs->profiles[side], samples);
            if (!kept->count || !kept->sizes == !samples->sizes)
                series_add_from(kept, samples, j);
        }
    }
}

struct traits paired_point_traits(const struct paired_series *series,
                                  const struct paired_point *point)
{
    struct traits traits = series->traits;
    traits.noise = point->is_unsteady ? NOISE_TIMING : traits.noise;
    return traits;
}

bool paired_point_is_exact(const struct paired_series *series, const struct paired_point *point)
{
    return traits_are_exact(&series->traits) && !point->is_unsteady;
}

/*
 * Each value is of a whole run, so values that differ show that the count does not repeat. That
 * puts the other sizes in doubt too, unless they are cases of their own.
 */
static void learn_noise(struct paired_series *series, struct paired_point *point, bool is_doubted,
                        const struct gate_settings *gate)
{
    if (!paired_point_is_exact(series, point))
        return;
    for (enum side side = 0; side < SIDES; side++) {
        point->values[side].traits.noise = NOISE_NONE;
        policy_learn_noise(&point->values[side]);
        is_doubted |= !traits_are_exact(&point->values[side].traits);
    }
    for (size_t i = 0; i < series->count && !point->is_case; i++)
        is_doubted |= series->points[i].is_unsteady;
    for (size_t i = 0; i < series->count && is_doubted; i++) {
        struct paired_point *other = &series->points[i];
        if (other->is_unsteady || (point->is_case && other != point))
            continue;
        other->is_unsteady = true;
        other->shift = SHIFT_OPEN;
        const struct traits traits = paired_point_traits(series, other);
        other->threshold = policy_threshold(&traits, EVIDENCE_PAIRED, gate);
    }
}

/* What one pair of runs gave for one series. */
struct reading {
    size_t place;
    const struct profile *runs;
    const struct series *old, *new;
    bool has_own_points; /* one for each size; else one for the place, whose size may drift */
};

static struct paired_series *find_series(struct pairs *pairs, const struct series *like)
{
    const size_t known = pairs->values[SIDE_NEW].series_count;
    const struct series *found = profile_find_series(&pairs->values[SIDE_NEW], like);
    if (found)
        return &pairs->series[found - pairs->values[SIDE_NEW].series];
    for (enum side side = 0; side < SIDES; side++)
        series_like(&pairs->values[side], like);
    pairs->series =
        array_reserve(pairs->series, &pairs->series_capacity, known + 1, sizeof(*pairs->series));
    pairs->series[known] = (struct paired_series){like->traits};
    return &pairs->series[known];
}

static struct paired_point *find_point(struct paired_series *series, const struct reading *reading,
                                       double size, const struct gate_settings *gate)
{
    for (struct paired_point *at = series->points; at < series->points + series->count; at++)
        if (at->place == reading->place && (!reading->has_own_points || at->size == size))
            return at;
    struct paired_point *point = ARRAY_PUSH(series->points, series->count, series->capacity);
    *point = (struct paired_point){
        reading->place, size, INFINITY,
        policy_threshold(&series->traits, policy_evidence(&series->traits, true), gate),
        .is_case =
            case_list_find(&reading->runs[SIDE_NEW].cases, reading->new->name, size) != NULL};
    const struct paired_point *largest = &series->points[series->largest];
    if (point->place > largest->place || (point->place == largest->place && size > largest->size))
        series->largest = series->chosen = series->count - 1;
    return point;
}

static bool add_point(struct pairs *pairs, const struct reading *reading, struct size_median old,
                      struct size_median new)
{
    if (!is_taken_in(pairs, reading->new->name, new.size))
        return false;
    struct paired_series *series = find_series(pairs, reading->new);
    struct paired_point *point = find_point(series, reading, new.size, pairs->gate);
    /* It takes the least value, so that one slow run does not make the test less sensitive. */
    point->padding =
        fmin(point->padding, policy_padding(&reading->runs[SIDE_OLD], reading->old, old));
    if (point->values[SIDE_NEW].count < RATIO_PAIRS_MAX) {
        series_add(&point->values[SIDE_OLD], old.median);
        series_add(&point->values[SIDE_NEW], new.median);
    }
    learn_noise(series, point,
                !traits_are_exact(&reading->old->traits) ||
                    !traits_are_exact(&reading->new->traits),
                pairs->gate);
    return true;
}

static struct size_median median_from(struct sorted_samples *sorted, size_t *at)
{
    const size_t start = *at;
    *at = sorted_samples_next_size(sorted, start);
    return (struct size_median){sorted->sizes[start],
                                order_median(sorted->values + start, *at - start)};
}

static bool add_each_size(struct pairs *pairs, const struct reading *reading)
{
    struct sorted_samples old, new;
    bool has_values = false;
    sorted_samples_init(&old, reading->old->sizes, reading->old->values, reading->old->count);
    sorted_samples_init(&new, reading->new->sizes, reading->new->values, reading->new->count);
    for (size_t i = 0, j = 0; i < old.count && j < new.count;) {
        if (old.sizes[i] < new.sizes[j])
            i++;
        else if (new.sizes[j] < old.sizes[i])
            j++;
        else
            has_values |= add_point(pairs, reading, median_from(&old, &i), median_from(&new, &j));
    }
    sorted_samples_free(&new);
    sorted_samples_free(&old);
    return has_values;
}

static bool add_values(struct pairs *pairs, size_t place, const struct profile runs[SIDES],
                       const struct series *new)
{
    const struct series *old = profile_find_series(&runs[SIDE_OLD], new);
    if (!new->count || !traits_are_judged(&new->traits) || !old || !old->count)
        return false;
    /* The sizes of a function's calls are many, and the smaller ones too short to judge. */
    struct size_median medians[SIZE_MEDIANS_MAX];
    const struct reading reading = {
        place, runs, old, new,
        old->sizes &&new->sizes &&new->traits.scope != SCOPE_FUNCTION &&
            (runs[SIDE_NEW].cases.count || series_size_medians(medians, new) > 1)};
    if (reading.has_own_points)
        return add_each_size(pairs, &reading);
    return series_shared_medians(&medians[SIDE_OLD], &medians[SIDE_NEW], old, new) &&
           add_point(pairs, &reading, medians[SIDE_OLD], medians[SIDE_NEW]);
}

bool pairs_add(struct pairs *pairs, size_t place, const struct profile runs[SIDES])
{
    const char *const methods[SIDES] = {runs[SIDE_OLD].header.method, runs[SIDE_NEW].header.method};
    if (!pairs->is_mismatched && methods[SIDE_OLD] && methods[SIDE_NEW] &&
        !text_equal(methods[SIDE_OLD], methods[SIDE_NEW])) {
        pairs->is_mismatched = true;
        for (enum side side = 0; side < SIDES; side++)
            replace_string(&pairs->profiles[side].header.method, methods[side]);
    }
    if (pairs->is_mismatched)
        return false;
    bool has_values = false;
    for (size_t i = 0; i < runs[SIDE_NEW].series_count; i++)
        has_values |= add_values(pairs, place, runs, &runs[SIDE_NEW].series[i]);
    /* Later runs of a benchmark program have only some of its cases, so its first tree stands. */
    const bool has_cases = runs[SIDE_NEW].cases.count;
    if (!has_values || place < pairs->place || (has_cases && pairs->count && place == pairs->place))
        return has_values;
    pairs->count = pairs->place == place ? pairs->count + 1 : 1;
    pairs->place = place;
    for (enum side side = 0; side < SIDES; side++) {
        struct call_tree *tree = &pairs->profiles[side].tree;
        if (pairs->count == 1)
            call_tree_free(tree);
        if (!runs[side].tree.count)
            continue; /* it was too short for a sample, and says nothing of the others' unit */
        const bool is_first = !tree->count;
        call_tree_set_cost(tree, runs[side].tree.metric, runs[side].tree.unit);
        call_tree_merge(tree, &runs[side].tree);
        /* One run's counts stand for all, but its samples are too few to. */
        if (tree->sample_cost > 0) {
            if (is_first)
                line_table_free(&pairs->profiles[side].lines);
            line_table_merge(&pairs->profiles[side].lines, &runs[side].lines);
        }
    }
    return true;
}

void pairs_free(struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        for (size_t j = 0; j < pairs->series[i].count; j++)
            for (enum side side = 0; side < SIDES; side++)
                series_free(&pairs->series[i].points[j].values[side]);
        free(pairs->series[i].points);
    }
    case_list_free(&pairs->timed);
    for (enum side side = 0; side < SIDES; side++) {
        profile_free(&pairs->profiles[side]);
        profile_free(&pairs->values[side]);
    }
    free(pairs->series);
}
