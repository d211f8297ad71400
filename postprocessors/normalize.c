/* Rescales values: to 0..1, by their size, or by another series. */
#include <math.h>
#include <stdlib.h>

#include "picture/levels.h"
#include "plugin/postprocessor.h"
#include "util/error.h"
#include "util/text.h"

struct normalize_options {
    bool per_element;
    char *against;
};

static const struct option_spec specs[] = {
    {"per-element", OPTION_FLAG, offsetof(struct normalize_options, per_element),
     .help = "divide each value by its size"},
    {"against", OPTION_TEXT, offsetof(struct normalize_options, against), .value_name = "NAME",
     .help = "divide by this series' median at the same size"},
};
static const struct option_table option_table = OPTION_TABLE(specs, struct normalize_options);

static void take_unit(struct series *series, char *unit)
{
    series->traits.floor = 0; /* it was in the old unit */
    free(series->unit);
    series->unit = unit;
}

static void scale_to_range(struct series *out, const struct series *series, void *context)
{
    (void)context;
    const struct series_figures figures = series_figures(series);
    const double half_range = figures.max / 2 - figures.min / 2; /* the whole may overflow */
    series_copy_samples(out, series);
    for (size_t i = 0; i < out->count; i++)
        out->values[i] = half_range > 0 ? (out->values[i] / 2 - figures.min / 2) / half_range : 0;
    replace_string(&out->unit, "of range");
}

static void divide_by_size(struct series *out, const struct series *series, void *context)
{
    if (!series->sizes) {
        series_copy_samples(out, series);
        return;
    }
    for (size_t i = 0; i < series->count; i++)
        if (series->sizes[i] > 0 && isfinite(series->values[i] / series->sizes[i]))
            series_add_sized(out, series->sizes[i], series->values[i] / series->sizes[i]);
    if (out->count < series->count)
        profile_warn(context, "normalize: samples without a positive size were dropped");
    take_unit(out, xformat("%s/element", series->unit));
}

/* One of the named series, with its median at each size. */
struct baseline {
    const struct series *series;
    struct levels levels;
};

struct comparison {
    struct profile *profile;
    const char *name;
    struct baseline *baselines; /* one for each metric */
    size_t count, capacity;
};

static int compare_size(const void *key, const void *item)
{
    const double size = *(const double *)key;
    const struct level *level = item;
    return (size > level->size) - (size < level->size);
}

/* NaN at a size that was not measured. */
static double median_at(const struct levels *levels, double size)
{
    const struct level *level =
        bsearch(&size, levels->items, levels->count, sizeof(*level), compare_size);
    return level ? level->median : NAN;
}

static const struct levels *medians_for(const struct comparison *comparison,
                                        const struct series *series)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const struct series *other = comparison->baselines[i].series;
        if (text_equal(other->metric, series->metric) && text_equal(other->unit, series->unit) &&
            !other->sizes == !series->sizes)
            return &comparison->baselines[i].levels;
    }
    return NULL;
}

static void divide_by_baseline(struct series *out, const struct series *series, void *context)
{
    const struct comparison *comparison = context;
    const struct levels *medians = medians_for(comparison, series);
    for (size_t i = 0; medians && i < series->count; i++) {
        const double ratio =
            series->values[i] / median_at(medians, series->sizes ? series->sizes[i] : 0);
        if (isfinite(ratio))
            series_add_at(out, series->sizes ? &series->sizes[i] : NULL, ratio);
    }
    if (!out->count) {
        profile_warn(
            comparison->profile,
            "normalize: some %s series keep their values, as '%s' has none to divide them by",
            series->metric, comparison->name);
        series_copy_samples(out, series);
        return;
    }
    if (out->count < series->count)
        profile_warn(comparison->profile,
                     "normalize: sizes at which '%s' is missing or zero were dropped",
                     comparison->name);
    take_unit(out, xformat("× %s", comparison->name));
}

static int normalize_against(struct profile *profile, const char *name)
{
    struct comparison comparison = {.profile = profile, .name = name};
    for (size_t i = 0; i < profile->series_count; i++) {
        if (!text_equal(profile->series[i].name, name) || !profile->series[i].count)
            continue;
        *ARRAY_PUSH(comparison.baselines, comparison.count, comparison.capacity) =
            (struct baseline){&profile->series[i], levels_of(&profile->series[i])};
    }
    if (!comparison.count) {
        char *present = postprocessor_describe_series(profile);
        error_record("no series is named '%s'; the profile has %s", name, present);
        free(present);
        return ERROR_FAILED;
    }
    postprocessor_rewrite(profile, divide_by_baseline, &comparison);
    for (size_t i = 0; i < comparison.count; i++)
        free(comparison.baselines[i].levels.items);
    free(comparison.baselines);
    return 0;
}

static int normalize_per_element(struct profile *profile)
{
    if (postprocessor_require_sizes(profile) < 0)
        return ERROR_FAILED;
    if (!postprocessor_rewrite(profile, divide_by_size, profile))
        return error_set("no sample has a positive size to divide by");
    return 0;
}

static int apply_normalize(struct profile *profile, const void *values)
{
    const struct normalize_options *options = values;
    if (options->against && options->per_element)
        return error_set("give either 'against' or 'per-element', not both");
    if (postprocessor_require_series(profile) < 0)
        return ERROR_FAILED;
    if (options->against)
        return normalize_against(profile, options->against);
    if (options->per_element)
        return normalize_per_element(profile);
    postprocessor_rewrite(profile, scale_to_range, NULL);
    return 0;
}

const struct postprocessor normalize_postprocessor = {
    .about.name = "normalize",
    .about.summary = "rescale values to 0..1, per element, or against a named series",
    .about.description =
        "Without options, the least value of each series becomes 0 and the greatest 1.\n"
        "The unit says what was done: 'of range', 'ns/element' or '× NAME'.\n",
    .about.options = &option_table,
    .apply = apply_normalize,
};
