/* What the gathered pairs decide, and what they still wait for. */
#include <math.h>

#include "run/pairs.h"
#include "util/order.h"

/* Stands for the logarithm of a ratio to or from zero, which ranks need only as "very far". */
static const double LOG_RATIO_MAX = 20;

enum { TIMES_OF_CASE = 2 }; /* wall and cpu */

/* A function may make a collector's top list in one run and miss it in the next. */
static bool is_regular(const struct pairs *pairs, size_t index)
{
    const struct paired_series *series = &pairs->series[index];
    const struct paired_point *point = &series->points[series->largest];
    return point->is_case ||
           (point->place == pairs->place && point->values[SIDE_NEW].count * 2 > pairs->count);
}

/* Fills `logs`, which has room for RATIO_PAIRS_MAX, and returns their number. */
static size_t take_logs(double *logs, const struct paired_point *point, double padding)
{
    const struct series *old = &point->values[SIDE_OLD], *new = &point->values[SIDE_NEW];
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

/* The same with the point's padding, and turned so that up is worse. */
static size_t take_judged_logs(double *logs, const struct paired_series *series,
                               const struct paired_point *point)
{
    const size_t count = take_logs(logs, point, point->padding);
    for (size_t i = 0; i < count && series->traits.higher_is_better; i++)
        logs[i] = -logs[i];
    return count;
}

bool pairs_have_repeated(const struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        const struct paired_series *series = &pairs->series[i];
        if (is_regular(pairs, i) &&
            !paired_point_is_exact(series, &series->points[series->largest]))
            return false;
    }
    return pairs->count > 1;
}

static bool is_waiting(const struct paired_series *series, const struct paired_point *point)
{
    const size_t count = point->values[SIDE_NEW].count;
    if (point->shift != SHIFT_OPEN || point->has_ended)
        return false;
    if (point == &series->points[series->largest] || (point->is_case && count < PAIRS_LEAST))
        return true;
    double logs[RATIO_PAIRS_MAX];
    take_judged_logs(logs, series, point);
    return series->shift != SHIFT_UP && order_median(logs, count) > log1p(point->threshold);
}

static void add_filters(struct strlist filters[SIDES], const struct pairs *pairs, const char *name,
                        double size)
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct benchmark_case *item =
            case_list_find(&pairs->profiles[side].cases, name, size);
        if (item && !strlist_has(&filters[side], item->filter))
            strlist_add(&filters[side], item->filter);
    }
}

bool pairs_are_waiting(struct strlist filters[SIDES], const struct pairs *pairs, size_t place)
{
    bool has_any = false, has_others = false;
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        const struct paired_series *series = &pairs->series[i];
        for (size_t j = 0; j < series->count && is_regular(pairs, i); j++) {
            const struct paired_point *point = &series->points[j];
            if (point->place != place || !is_waiting(series, point))
                continue;
            has_any = true;
            has_others |= !point->is_case;
            if (filters)
                add_filters(filters, pairs, pairs->values[SIDE_NEW].series[i].name, point->size);
        }
    }
    for (enum side side = 0; side < SIDES && filters && has_others; side++)
        strlist_free(&filters[side]);
    return has_any;
}

/* One run may have been disturbed, so every run must have missed some time. */
static bool misses_time(const struct profile *profile, const struct benchmark_case *item)
{
    const struct series *series =
        profile_find_sibling(profile, &(struct series){.name = item->name, .unit = (char[]){"ns"}},
                             CASE_UNCOUNTED_METRIC);
    double least = NAN;
    for (size_t i = 0; series && i < series->count; i++)
        if (!series->sizes || series->sizes[i] == item->size)
            least = fmin(least, series->values[i]);
    return least != 0;
}

static bool is_settled_by_count(const struct pairs *pairs, const struct benchmark_case *item)
{
    const struct profile *values = &pairs->values[SIDE_NEW];
    const struct series *found = profile_find_sibling(
        values, &(struct series){.name = item->name, .unit = (char[]){"count"}}, "instructions");
    const struct paired_series *series = found ? &pairs->series[found - values->series] : NULL;
    for (size_t i = 0; series && i < series->count; i++) {
        const struct paired_point *point = &series->points[i];
        if (point->size == item->size || isnan(item->size))
            return paired_point_is_exact(series, point) && point->shift != SHIFT_UP &&
                   !misses_time(&pairs->profiles[SIDE_OLD], item) &&
                   !misses_time(&pairs->profiles[SIDE_NEW], item);
    }
    return false;
}

bool pairs_choose_timed(struct strlist filters[SIDES], struct pairs *pairs,
                        const struct rule_set *rules)
{
    const struct case_list *cases = &pairs->profiles[SIDE_NEW].cases;
    for (const struct benchmark_case *item = cases->items; item < cases->items + cases->count;
         item++) {
        if (!case_list_find(&pairs->profiles[SIDE_OLD].cases, item->name, item->size) ||
            (is_settled_by_count(pairs, item) &&
             !rule_set_asks_beyond(rules, item->name, "instructions")))
            continue;
        case_list_add(&pairs->timed, item->name, item->size, item->filter);
        add_filters(filters, pairs, item->name, item->size);
    }
    return pairs->timed.count > 0;
}

/* A smaller size gives the verdict only if it is worse, or is a case that alone has changed. */
static int rank_of(const struct paired_series *series, const struct paired_point *point)
{
    const bool is_largest = point == &series->points[series->largest];
    if (point->shift == SHIFT_UP)
        return is_largest ? 4 : 3;
    if (is_largest)
        return point->shift == SHIFT_NONE ? 0 : 2;
    return point->shift == SHIFT_DOWN && point->is_case ? 1 : -1;
}

static double extent_of(const struct paired_point *point)
{
    double logs[RATIO_PAIRS_MAX];
    return fabs(order_median(logs, take_logs(logs, point, point->padding)));
}

static void choose_point(struct pairs *pairs, size_t index)
{
    struct paired_series *series = &pairs->series[index];
    const struct paired_point *best = &series->points[series->largest];
    for (const struct paired_point *at = series->points; at < series->points + series->count;
         at++) {
        const int lead = rank_of(series, at) - rank_of(series, best);
        best = lead > 0 || (lead == 0 && extent_of(at) > extent_of(best)) ? at : best;
    }
    series->chosen = (size_t)(best - series->points);
    series->padding = best->padding;
    series->shift = best->shift;
    for (enum side side = 0; side < SIDES; side++)
        pairs->values[side].series[index].traits = paired_point_traits(series, best);
}

static void take_as_exact(const struct paired_series *series, struct paired_point *point)
{
    double logs[RATIO_PAIRS_MAX] = {0};
    take_logs(logs, point, point->padding);
    const enum verdict verdict = policy_judge(&series->traits, exp(logs[0]), point->threshold);
    point->shift = verdict == VERDICT_REGRESSION    ? SHIFT_UP
                   : verdict == VERDICT_IMPROVEMENT ? SHIFT_DOWN
                                                    : SHIFT_NONE;
}

/* A series' share of the false alarms goes half to its largest size, and half to the others. */
static size_t count_rivals(const struct pairs *pairs, const struct paired_series *series,
                           const struct paired_point *point)
{
    const size_t within = series->count == 1                          ? 1
                          : point == &series->points[series->largest] ? 2
                                                                      : 2 * (series->count - 1);
    const size_t rivals = pairs->timed.count ? TIMES_OF_CASE * pairs->timed.count
                                             : pairs->values[SIDE_NEW].series_count;
    return rivals * pairs->job_count * within;
}

static void look_at(const struct pairs *pairs, const struct paired_series *series,
                    struct paired_point *point, bool is_last)
{
    double logs[RATIO_PAIRS_MAX];
    const size_t count = take_judged_logs(logs, series, point);
    /* Cases and smaller sizes run no further than they must, so their counts decide as they are. */
    if (paired_point_is_exact(series, point) &&
        (point->is_case ? count > 1 || is_last : point->place < pairs->place && is_last)) {
        take_as_exact(series, point);
    } else if (is_last || sequential_is_look(count)) {
        const struct sequential_test test = {point->threshold, count_rivals(pairs, series, point)};
        point->shift = sequential_decide(&test, logs, count, is_last);
    }
    point->has_ended = is_last;
}

void pairs_look(struct pairs *pairs, bool is_last)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        struct paired_series *series = &pairs->series[i];
        for (size_t j = 0; j < series->count && is_regular(pairs, i); j++)
            if (series->points[j].shift == SHIFT_OPEN && !series->points[j].has_ended)
                look_at(pairs, series, &series->points[j], is_last);
        choose_point(pairs, i);
    }
}

void pairs_take_as_exact(struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->values[SIDE_NEW].series_count; i++) {
        struct paired_series *series = &pairs->series[i];
        for (size_t j = 0; j < series->count; j++)
            take_as_exact(series, &series->points[j]);
        choose_point(pairs, i);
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
    const struct paired_point *point = &pairs->series[index].points[pairs->series[index].chosen];
    double logs[RATIO_PAIRS_MAX];
    *out = (struct pairing){
        .verdict = verdict_of(pairs, index),
        .ratio = NAN,
        .low = NAN,
        .high = NAN,
        .threshold = point->threshold,
        .size = point->size,
        .old_value = series_figures(&point->values[SIDE_OLD]).median,
        .new_value = series_figures(&point->values[SIDE_NEW]).median,
        .pairs = take_logs(logs, point, 0),
    };
    const struct ratio ratio = ratio_of_pairs(logs, out->pairs, RATIO_REPORTED_ALPHA);
    if (out->old_value > 0 || out->old_value == out->new_value) {
        out->ratio = ratio.estimate;
        out->low = isfinite(ratio.high) ? ratio.low : NAN;
        out->high = isfinite(ratio.high) ? ratio.high : NAN;
    }
    return true;
}
