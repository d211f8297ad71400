#include "views/absolute/crossings.h"

#include <math.h>
#include <stdlib.h>

#include "picture/levels.h"
#include "util/order.h"

/* Two series at one size. */
struct gap {
    struct level first, second;
    bool is_evidence; /* not so if it is interpolated from samples that its neighbours use too */
    int clear_sign;   /* 1 where the first has proved to be above, -1 the second, or else 0 */
};

/* A lead counts from this logarithm of the ratio; or from the second, if one size must prove it. */
#define LEAD_LEAST 0.05
#define LONE_LEAD_LEAST 0.2

/* Each size costs the allowance. More sizes give chance more tries, so a proof takes more. */
#define SCORE_ALLOWANCE 0.6
#define PROOF_BASE 1.0
#define PROOF_PER_LOG 0.9

/* The largest of several rough estimates overstates an error, and a lone one may understate it. */
#define REPEATED_TRUST 0.85
#define SINGLE_DOUBT 1.35

/* Of a normal distribution, in standard deviations. */
#define QUARTILE_RANGE 1.349
#define MEDIAN_ERROR 1.253

/* With fewer sizes, a bend cannot be told from noise. */
enum { ROUGHNESS_SIZES_LEAST = 6 };

/* Two lines that change places more often than this are one line with noise. */
enum { PAIR_CROSSINGS_MAX = 2 };

static double lead_of(const struct gap *gap)
{
    const double first = gap->first.median;
    const double second = gap->second.median;
    if (first > 0 && second > 0)
        return log(first) - log(second);
    return first == second ? 0 : (first - second) / fmax(fabs(first), fabs(second));
}

/* The standard error of the median, as a share of it. The quartiles of few samples lie closer. */
static double level_error(const struct level *level)
{
    const double count = (double)level->count;
    if (level->count < 2 || level->median == 0)
        return 0;
    const double deviation =
        (level->high - level->low) / QUARTILE_RANGE * (count + 0.5) / (count - 1);
    return MEDIAN_ERROR * deviation / sqrt(count) / fabs(level->median);
}

static double gap_error(const struct gap *gap)
{
    return REPEATED_TRUST * hypot(level_error(&gap->first), level_error(&gap->second));
}

/* The noise of a lead, judged by how far each lies from the middle of its neighbours. */
static double measure_roughness(struct gap *const *gaps, size_t count, double *scratch)
{
    if (count < ROUGHNESS_SIZES_LEAST)
        return 0;
    for (size_t i = 0; i + 2 < count; i++)
        scratch[i] = fabs(lead_of(gaps[i + 1]) - (lead_of(gaps[i]) + lead_of(gaps[i + 2])) / 2);
    return order_quantile(scratch, count - 2, 0.5) / (QUARTILE_RANGE / 2) / sqrt(1.5);
}

/* The error that every lead is taken to have, however close its own samples happen to lie. */
static double find_least_error(struct gap *const *gaps, size_t count)
{
    double *scratch = xcalloc(count, sizeof(*scratch));
    for (size_t i = 0; i < count; i++)
        scratch[i] = gap_error(gaps[i]);
    const double typical = order_quantile(scratch, count, 0.5);
    const double roughness = measure_roughness(gaps, count, scratch);
    free(scratch);
    /* Without repeated samples the roughness is all there is, and few sizes often understate it. */
    return typical > 0 ? fmax(typical, REPEATED_TRUST * roughness)
                       : SINGLE_DOUBT * roughness * (1 + 4 / (double)count);
}

static void mark_side(struct gap *const *gaps, size_t count, double least_error, int sign)
{
    /* Scores are capped at the proof, so that after the allowance an outlier falls short of it. */
    const double proof =
        PROOF_BASE + PROOF_PER_LOG * log(fmax((double)count, ROUGHNESS_SIZES_LEAST));
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double lead = sign * lead_of(gaps[i]);
        const double error = fmax(gap_error(gaps[i]), least_error);
        const double score = fabs(lead) < LEAD_LEAST      ? 0
                             : fabs(lead) < proof * error ? lead / error
                                                          : copysign(proof, lead);
        const bool is_end = i == 0 || i + 1 == count;
        sum = fmax(sum + score - SCORE_ALLOWANCE, 0);
        if (sum >= proof || (is_end && score >= proof && lead >= LONE_LEAD_LEAST)) {
            gaps[i]->clear_sign = sign;
            sum = 0;
        }
    }
}

/*
 * Sets `clear_sign` at the sizes where one series comes to lie above the other by more than their
 * noise explains. The smallest size comes first.
 *
 * Each lead is scored in standard errors, and the scores add up from size to size (a CUSUM test).
 * So sizes that are each undecided can prove a lead together.
 */
static void mark_leads(struct gap *gaps, size_t count)
{
    if (!count)
        return;
    struct gap **evidence = xcalloc(count, sizeof(struct gap *));
    size_t evidence_count = 0;
    for (size_t i = 0; i < count; i++)
        if (gaps[i].is_evidence)
            evidence[evidence_count++] = &gaps[i];
    const double least_error = find_least_error(evidence, evidence_count);
    mark_side(evidence, evidence_count, least_error, 1);
    mark_side(evidence, evidence_count, least_error, -1);
    free(evidence);
}

/* The opposite of scale_between. */
static double share_of(const struct scale *scale, double from, double to, double value)
{
    if (scale->kind == SCALE_LOG && from > 0 && to > 0 && value > 0)
        return log(value / from) / log(to / from);
    return (value - from) / (to - from);
}

static double between(const struct scale *scale, double from, double to, double share)
{
    return from > 0 && to > 0 ? scale_between(scale, from, to, share) : from + (to - from) * share;
}

/* `size` lies within the levels. */
static struct level level_at(const struct levels *levels, double size, const struct plot *plot)
{
    const struct level *to = levels->items;
    while (to->size < size)
        to++;
    if (to->size == size)
        return *to;
    const struct level *from = to - 1;
    const struct scale *y = &plot->y.scale;
    const double share = share_of(&plot->x.scale, from->size, to->size, size);
    return (struct level){
        size, between(y, from->median, to->median, share), between(y, from->low, to->low, share),
        between(y, from->high, to->high, share), from->count < to->count ? from->count : to->count};
}

static bool has_size(const struct levels *levels, double size)
{
    for (size_t i = 0; i < levels->count; i++)
        if (levels->items[i].size == size)
            return true;
    return false;
}

/* Fills `gaps` at the sizes of either series, where both have a line. Returns how many. */
static size_t measure_gaps(struct gap *gaps, const struct levels *first,
                           const struct levels *second, const struct plot *plot)
{
    const size_t size_count = first->count + second->count;
    double *sizes = xcalloc(size_count, sizeof(*sizes));
    for (size_t i = 0; i < size_count; i++)
        sizes[i] = i < first->count ? first->items[i].size : second->items[i - first->count].size;
    const double from = fmax(sizes[0], sizes[first->count]);
    const double to = fmin(sizes[first->count - 1], sizes[size_count - 1]);
    const struct levels *sparser = first->count < second->count ? first : second;
    order_sort(sizes, size_count);
    size_t count = 0;
    for (size_t i = 0; i < size_count; i++) {
        const double size = sizes[i];
        if (size < from || size > to || (i && size == sizes[i - 1]))
            continue;
        gaps[count++] = (struct gap){level_at(first, size, plot), level_at(second, size, plot),
                                     size == from || size == to || has_size(sparser, size)};
    }
    free(sizes);
    return count;
}

static double distance(const struct gap *gap, const struct scale *y)
{
    const double first = gap->first.median;
    const double second = gap->second.median;
    return y->kind == SCALE_LOG && first > 0 && second > 0 ? log(first / second) : first - second;
}

/* From 0 to 1. */
static double relative_width(const struct gap *gap)
{
    const double sum = fabs(gap->first.median) + fabs(gap->second.median);
    return sum > 0 ? fabs(gap->first.median - gap->second.median) / sum : 0;
}

/* Where the lines meet between two opposite leads: the place that most and wider gaps agree with.
 */
static struct crossing locate(const struct gap *from, const struct gap *to, const struct plot *plot)
{
    const struct scale *y = &plot->y.scale;
    const struct gap *last = from;
    double votes = 0;
    for (const struct gap *gap = from + 1; gap < to; gap++) {
        const double weight = 1 + relative_width(gap);
        votes += distance(gap, y) * from->clear_sign > 0 ? weight : -weight;
        if (votes > 0) {
            last = gap;
            votes = 0;
        }
    }
    const struct gap *next = last + 1;
    const double share = distance(last, y) / (distance(last, y) - distance(next, y));
    return (struct crossing){between(&plot->x.scale, last->first.size, next->first.size, share),
                             between(y, last->first.median, next->first.median, share)};
}

static void keep(struct crossings *out, struct crossing crossing)
{
    out->found_count++;
    if (out->count == CROSSINGS_MAX) {
        if (crossing.size <= out->items[0].size)
            return;
        memmove(out->items, out->items + 1, --out->count * sizeof(crossing));
    }
    size_t at = out->count++;
    for (; at > 0 && out->items[at - 1].size > crossing.size; at--)
        out->items[at] = out->items[at - 1];
    out->items[at] = crossing;
}

static void cross_pair(struct crossings *out, const struct series_group *group, size_t first,
                       size_t second, const struct plot *plot)
{
    const struct group_member *a = &group->items[first];
    const struct group_member *b = &group->items[second];
    struct gap *gaps = xcalloc(a->levels.count + b->levels.count, sizeof(*gaps));
    const size_t count = measure_gaps(gaps, &a->levels, &b->levels, plot);
    mark_leads(gaps, count);
    struct crossing found[PAIR_CROSSINGS_MAX + 1];
    size_t found_count = 0;
    const struct gap *latest = NULL;
    for (size_t i = 0; i < count && found_count < COUNT_OF(found); i++) {
        if (!gaps[i].clear_sign)
            continue;
        if (latest && latest->clear_sign != gaps[i].clear_sign) {
            const bool was_first_better =
                (latest->clear_sign > 0) == a->series->traits.higher_is_better;
            struct crossing *crossing = &found[found_count++];
            *crossing = locate(latest, &gaps[i], plot);
            crossing->before = was_first_better ? first : second;
            crossing->after = was_first_better ? second : first;
        }
        latest = &gaps[i];
    }
    for (size_t i = 0; i < found_count && found_count <= PAIR_CROSSINGS_MAX; i++)
        keep(out, found[i]);
    free(gaps);
}

void crossings_find(struct crossings *out, const struct series_group *group,
                    const struct plot *plot)
{
    *out = (struct crossings){0};
    for (size_t i = 0; i < group->count; i++)
        for (size_t j = 0; j < i; j++)
            cross_pair(out, group, j, i, plot);
}
