#include "views/scatter/misfit.h"

#include "stats/split.h"
#include "util/number.h"

enum { PROBES_MAX = 2000, MISSES_MIN = 2 };

/* A miss by less is hard to see, and not worth a search for cuts. */
static const double MISS_FACTOR = 1.25;

static void take_probes(struct series *probes, const struct series *series)
{
    /* One from each stretch, at random: a fixed stride could meet the same size in every round. */
    struct random random = {1};
    const size_t stride = 1 + series->count / PROBES_MAX;
    for (size_t start = 0; start + stride <= series->count; start += stride) {
        const size_t i = start + random_below(&random, stride);
        series_add_sized(probes, series->sizes[i], series->values[i]);
    }
}

/* By typical costs, as single samples of a noisy series miss any curve. */
static bool misses_often(const struct legend *legend, const struct points *points, struct band band)
{
    struct bins bins;
    bins_make(&bins, points, band);
    size_t misses = 0;
    for (size_t i = 0; i < bins.count; i++) {
        const double expected = legend_expect(legend, bins.items[i].size);
        const double value = bins.items[i].value;
        misses += expected > value * MISS_FACTOR || value > expected * MISS_FACTOR;
    }
    return misses >= MISSES_MIN;
}

static char *describe_cut(const struct points *points, struct band band)
{
    struct points_copy sorted;
    struct split split;
    points_sort(&sorted, points);
    split_at_changes(&split, &sorted.points, band, MODEL_SET_ALL);
    char *warning = NULL;
    if (split.count > 1) {
        const struct points *first = &split.parts[0];
        warning = xformat("no single model fits: the cost changes its curve near n = %s; "
                          "'perf postprocess regression --method bisection' fits each part",
                          number_human(first->sizes[first->count - 1], "count").text);
    }
    points_copy_free(&sorted);
    return warning;
}

char *misfit_describe(const struct legend *legend, const struct series *series)
{
    if (legend->is_piecewise || !legend->drawn_count || !legend->entries->is_class)
        return NULL;
    struct series probes = {0};
    struct points points;
    take_probes(&probes, series);
    points_init(&points, probes.sizes, probes.values, probes.count);
    const struct band band =
        series->traits.higher_is_better ? BAND_TYPICAL_RATE : BAND_TYPICAL_COST;
    char *warning = misses_often(legend, &points, band) ? describe_cut(&points, band) : NULL;
    points_free(&points);
    series_free(&probes);
    return warning;
}
