#include "views/scatter/misfit.h"

#include "stats/split.h"
#include "util/number.h"

enum { PROBES_MAX = 2000 };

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

static bool misses_many(const struct legend *legend, const struct series *probes)
{
    size_t misses = 0;
    for (size_t i = 0; i < probes->count; i++) {
        const double expected = legend_expect(legend, probes->sizes[i]);
        const double value = probes->values[i];
        misses += expected > value * MISS_FACTOR || value > expected * MISS_FACTOR;
    }
    return misses * 10 > probes->count;
}

static char *describe_cut(const struct series *probes, struct band band)
{
    struct points points;
    struct points_copy sorted;
    struct split split;
    points_init(&points, probes->sizes, probes->values, probes->count);
    points_sort(&sorted, &points);
    split_at_changes(&split, &sorted.points, band, MODEL_SET_ALL);
    char *warning = NULL;
    if (split.count > 1) {
        const struct points *first = &split.parts[0];
        warning = xformat("no single model fits: the cost changes its curve near n = %s; "
                          "'perf postprocess regression --method bisection' fits each part",
                          number_human(first->sizes[first->count - 1], "count").text);
    }
    points_copy_free(&sorted);
    points_free(&points);
    return warning;
}

char *misfit_describe(const struct legend *legend, const struct series *series)
{
    if (legend->is_piecewise || !legend->drawn_count || !legend->entries->is_class)
        return NULL;
    struct series probes = {0};
    take_probes(&probes, series);
    const struct band band = series->higher_is_better ? BAND_TYPICAL_RATE : BAND_TYPICAL_COST;
    char *warning = misses_many(legend, &probes) ? describe_cut(&probes, band) : NULL;
    series_free(&probes);
    return warning;
}
