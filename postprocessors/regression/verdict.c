#include "postprocessors/regression/verdict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stats/growth.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"

/* Starting a process takes about a millisecond, so a run this short may be little else. */
static const double BRIEF_RUN_NS = 3e6;

/* Values that fall by this factor over the upper half of the sizes have found no level. */
static const double LEVEL_FALL_MAX = 1.5;

/* NULL when there is nothing to say. */
static char *describe_doubt(enum growth_doubt doubt, const struct bins *bins)
{
    switch (doubt) {
    case GROWTH_FEW_SIZES:
        return xformat("a class needs %d or more clearly different sizes above 0, not %zu; "
                       "measure more sizes",
                       GROWTH_SIZES_MIN, bins->count);
    case GROWTH_NOT_POSITIVE:
        return xformat("a class needs values above 0 at the %d largest sizes; measure larger sizes",
                       GROWTH_SIZES_MIN);
    case GROWTH_NO_CANDIDATE:
        return xstrdup("none of the chosen models is a class that suits these samples; "
                       "add others to --models");
    case GROWTH_ERRATIC:
        return xstrdup("the values follow no curve, so they have no class; measure more sizes, and "
                       "give each size the same kind of input");
    case GROWTH_NARROW_SPAN:
        return xformat("sizes from %s to %s span too little to trust the class; "
                       "make the largest %d or more times the smallest",
                       number_exact(bins->from).text, number_exact(bins->to).text, GROWTH_SPAN_MIN);
    case GROWTH_FIXED_COST:
        return xstrdup("a fixed cost such as start-up outweighs the work, so the class is "
                       "doubtful; measure larger sizes");
    case GROWTH_SLIGHT_RISE:
        return xstrdup("the values rise a little, from a cache or from growth that a fixed cost "
                       "hides; measure larger sizes to tell which");
    case GROWTH_FALLING:
        return xstrdup("the values fall as the size grows, which no class describes; "
                       "check that they are total costs, not rates or costs per item");
    case GROWTH_NO_DOUBT:
        break;
    }
    return NULL;
}

/* A flat line cannot show this itself: only the header tells that whole processes were timed. */
static bool is_all_start_up(const struct series *series, const struct profile_header *header,
                            const struct growth_verdict *verdict, const struct bins *bins)
{
    return text_equal(header->collector, PROFILE_DEFAULT_COLLECTOR) &&
           series->traits.includes_waiting && verdict->winner && verdict->winner->degree == 0 &&
           bins->items[bins->count - 1].value < BRIEF_RUN_NS;
}

/* The exact means or maxima that a collector stored beside a sample of calls, or NULL. */
static const struct series *find_sibling(const struct series *series, const struct profile *profile,
                                         enum statistic statistic)
{
    if (statistic == STATISTIC_TYPICAL)
        return NULL;
    struct series like = *series;
    like.metric = xformat("%s_%s", series->metric, statistic == STATISTIC_MEAN ? "mean" : "max");
    const struct series *sibling = profile_find_series(profile, &like);
    free(like.metric);
    return sibling && sibling->sizes ? sibling : NULL;
}

/* The median of the samples at the smallest size from `least` on. There must be one. */
static struct bin pick_size(const struct points *points, double least, double *scratch)
{
    double size = INFINITY;
    for (size_t i = 0; i < points->count; i++)
        if (points->sizes[i] >= least && points->sizes[i] < size)
            size = points->sizes[i];
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++)
        if (points->sizes[i] == size)
            scratch[count++] = points->values[i];
    return (struct bin){size, order_quantile(scratch, count, 0.5)};
}

/* A bin of several sizes blurs a small term, so counts that follow a formula keep single sizes. */
static void sharpen_bins(struct bins *bins, const struct points *points)
{
    double sizes[BINS_MAX], values[BINS_MAX];
    double *scratch = xcalloc(points->count, sizeof(*scratch));
    size_t count = 0;
    for (size_t i = 0; i < BINS_MAX; i++) {
        const double least = bins->from * pow(bins->to / bins->from, (double)i / (BINS_MAX - 1));
        const struct bin bin = pick_size(points, fmin(least, bins->to), scratch);
        if (count && bin.size == sizes[count - 1])
            continue;
        sizes[count] = bin.size;
        values[count++] = bin.value;
    }
    free(scratch);
    if (count < bins->count / 2 ||
        !(exact_growth_find(sizes, values, count).error <= EXACT_GROWTH_ERROR_CLOSE))
        return;
    bins->count = count;
    for (size_t i = 0; i < count; i++)
        bins->items[i] = (struct bin){sizes[i], values[i]};
}

void verdict_bin_points(struct bins *out, const struct series *series, const struct points *points,
                        enum statistic statistic)
{
    if (statistic != STATISTIC_TYPICAL)
        bins_make_by_doublings(out, points, statistic == STATISTIC_MAX);
    else
        bins_make(out, points,
                  series->traits.higher_is_better ? BAND_TYPICAL_RATE : BAND_TYPICAL_COST);
    if (text_equal(series->unit, "ns"))
        bins_note_nanoseconds(out);
    out->are_exact = traits_are_exact(&series->traits);
    if (out->are_exact && statistic == STATISTIC_TYPICAL && out->count > BINS_MAX / 2)
        sharpen_bins(out, points);
}

static void make_bins(struct bins *out, const struct series *series, const struct profile *profile,
                      const struct points *points, enum statistic statistic)
{
    const struct series *sibling = find_sibling(series, profile, statistic);
    if (!sibling) {
        verdict_bin_points(out, series, points, statistic);
        return;
    }
    /* Each point is already one run's statistic, and the typical run was not interrupted. */
    struct points runs;
    points_init(&runs, sibling->sizes, sibling->values, sibling->count);
    verdict_bin_points(out, sibling, &runs, STATISTIC_TYPICAL);
    points_free(&runs);
}

/* A jump's start is known only to within a bin, so more digits would mislead. */
static double two_digits(double size)
{
    const double unit = pow(10, floor(log10(size)) - 1);
    return round(size / unit) * unit;
}

static void add_notes(struct series *series, const struct growth_verdict *verdict,
                      enum statistic statistic)
{
    struct growth *growth = &series->growth;
    if (statistic == STATISTIC_MEAN)
        strlist_add(&growth->notes, "judged by the mean (amortised) cost at each size");
    if (statistic == STATISTIC_MAX)
        strlist_add(&growth->notes, "judged by the max (worst) cost at each size");
    if (verdict->winner && verdict->winner->form == MODEL_FORM_POWER)
        strlist_take(&growth->notes, xformat("it grows as n^%.3g", verdict->exponent));
    if (verdict->winner && verdict->jump.factor > 0)
        strlist_take(&growth->notes, xformat("%s, %.1fx %s past n = %s", verdict->winner->name,
                                             verdict->jump.factor,
                                             series->traits.higher_is_better ? "higher" : "dearer",
                                             number_exact(two_digits(verdict->jump.from)).text));
}

/* A part of a range may be narrow, but the class of a whole series must rest on more. */
static bool is_unsupported(const struct growth_verdict *verdict, const struct bins *bins,
                           double floor)
{
    /* A cost that falls and then stays level, as an amortised one or a cold first call does, is
     * constant. A fall by less than the series' floor is noise. */
    if (verdict->doubt == GROWTH_FALLING)
        return bins->items[bins->count / 2].value >
               LEVEL_FALL_MAX * bins->items[bins->count - 1].value + floor;
    return verdict->doubt == GROWTH_NARROW_SPAN && bins->to < EXACT_GROWTH_SPAN_MIN * bins->from;
}

void verdict_judge(struct bins *bins, struct series *series, const struct profile *profile,
                   const struct points *points, struct model_set models, enum statistic statistic)
{
    make_bins(bins, series, profile, points, statistic);
    struct growth_verdict verdict = growth_classify(bins, models);
    if (is_unsupported(&verdict, bins, series->traits.floor))
        verdict = (struct growth_verdict){.doubt = verdict.doubt, .exponent = NAN};

    struct growth *growth = &series->growth;
    if (series->traits.higher_is_better && verdict.doubt == GROWTH_FALLING) {
        strlist_add(&growth->notes, "the rate falls as the size grows, so it has no class");
        return;
    }
    growth->exponent = verdict.exponent;
    if (verdict.winner)
        snprintf(growth->class_name, sizeof(growth->class_name), "%s", verdict.winner->name);
    if (verdict.runner_up)
        snprintf(growth->runner_up, sizeof(growth->runner_up), "%s", verdict.runner_up->name);
    add_notes(series, &verdict, statistic);
    const bool is_swamped = is_all_start_up(series, &profile->header, &verdict, bins);
    char *warning = describe_doubt(is_swamped ? GROWTH_FIXED_COST : verdict.doubt, bins);
    if (warning)
        strlist_take(&growth->warnings, warning);
}
