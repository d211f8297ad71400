/*
 * Fits the models to every series that has sizes, and names its growth class. Each method records
 * models, curves, predictions and notes.
 */
#include <math.h>

#include "plugin/postprocessor.h"
#include "policy/bent_classes.h"
#include "postprocessors/regression/study.h"
#include "postprocessors/regression/verdict.h"
#include "stats/split.h"
#include "util/error.h"
#include "util/number.h"

/* The methods that fit the whole range of sizes, to all points or to random shares of them. */

/* A first share has a hundredth of the points, but enough to fill every bin well. */
enum { FIRST_SHARE_DIVISOR = 100, FIRST_SHARE_MIN = 2000 };

static void record_whole(const struct study *study)
{
    struct part whole;
    study_whole(&whole, study);
    study_record_part(study, &whole, -INFINITY);
}

static void record_fits(const struct study *study, const struct fit fits[MODEL_KIND_COUNT])
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (fits[i].kind)
            study_record_fit(study, &fits[i]);
    record_whole(study);
}

static void method_full(const struct study *study)
{
    struct fit fits[MODEL_KIND_COUNT];
    fit_models(fits, study->models, study->points);
    record_fits(study, fits);
}

static size_t first_share(size_t count)
{
    const size_t share = count / FIRST_SHARE_DIVISOR;
    return share > FIRST_SHARE_MIN ? share : count < FIRST_SHARE_MIN ? count : FIRST_SHARE_MIN;
}

/* The class of these points, because by r² the cubic would always lead. */
static const struct model_kind *leader_on(const struct study *study, const struct points *share)
{
    /* The mean and the worst cost rest on rare samples, which a share would miss. */
    if (share->count == study->points->count || study->statistic != STATISTIC_TYPICAL)
        return model_find(study->growth->class_name);
    struct part part;
    study_part(&part, study, share);
    return part.kind;
}

static void method_iterative(const struct study *study)
{
    const size_t count = study->points->count;
    const size_t first = study->steps > 1 ? first_share(count) : count;
    if (first == count) {
        method_full(study);
        return;
    }
    struct random random = {study->seed};
    struct fit fits[MODEL_KIND_COUNT];
    struct points_copy share;
    points_sample(&share, study->points, first, &random);
    fit_models(fits, study->models, &share.points);

    struct fit fit;
    for (size_t step = 1; step + 1 < study->steps; step++) {
        const struct model_kind *leader = leader_on(study, &share.points);
        const double factor =
            pow((double)count / (double)first, (double)step / (double)(study->steps - 1));
        points_copy_free(&share);
        points_sample(&share, study->points, (size_t)((double)first * factor), &random);
        if (study_fit_one(&fit, study, &share.points, leader))
            fits[fit.kind - model_kinds] = fit;
    }
    points_copy_free(&share);
    if (study_fit_one(&fit, study, study->points, leader_on(study, study->points))) {
        fits[fit.kind - model_kinds] = fit;
        strlist_take(&study->growth->notes,
                     xformat("only the %s model saw all samples; the others saw %zu or more",
                             fit.kind->name, first));
    }
    record_fits(study, fits);
}

static void method_initial_guess(const struct study *study)
{
    struct random random = {study->seed};
    struct points_copy share;
    points_sample(&share, study->points, first_share(study->points->count), &random);
    struct fit guess;
    struct fit fit;
    const bool has_guess =
        study_fit_one(&guess, study, &share.points, leader_on(study, &share.points));
    if (study_fit_one(&fit, study, study->points, has_guess ? guess.kind : NULL))
        study_record_fit(study, &fit);
    points_copy_free(&share);
    record_whole(study);
}

/* The methods that divide the range of sizes, and give each part the model of its own class. */

static void describe_part(struct buffer *story, const struct part *part,
                          const struct model_kind *previous, bool is_last)
{
    buffer_printf(story, "%s%s%s", story->length ? ", then " : "",
                  part->kind ? part->kind->name : "no class",
                  part->kind && part->kind == previous ? " again" : "");
    if (!is_last)
        buffer_printf(story, " up to n = %s", number_exact(part->to).text);
}

static void record_parts(const struct study *study, const struct split *split)
{
    struct buffer story = {0};
    struct part part = {.to = -INFINITY};
    for (size_t i = 0; i < split->count; i++) {
        const struct model_kind *previous = part.kind;
        const double from = part.to;
        if (split->count == 1)
            study_whole(&part, study);
        else
            study_part(&part, study, &split->parts[i]);
        struct fit fit;
        if (study_fit_one(&fit, study, &split->parts[i], part.kind)) {
            fit.from = i ? from : fit.from;
            study_record_fit(study, &fit);
        }
        study_record_part(study, &part, from);
        describe_part(&story, &part, previous, i + 1 == split->count);
    }
    if (split->count > 1)
        strlist_add(&study->growth->notes, buffer_text(&story));
    buffer_free(&story);
}

static void method_interval(const struct study *study)
{
    struct points_copy sorted;
    points_sort(&sorted, study->points);
    struct split split;
    split_evenly(&split, &sorted.points, study->steps);
    record_parts(study, &split);
    if (split.count < study->steps)
        strlist_take(&study->growth->warnings,
                     xformat("%zu parts need %zu or more sizes, so there %s only %zu; measure more "
                             "sizes or lower --steps",
                             study->steps, study->steps * (GROWTH_SIZES_MIN - 1) + 1,
                             split.count == 1 ? "is" : "are", split.count));
    points_copy_free(&sorted);
}

static void method_bisection(const struct study *study)
{
    struct points_copy sorted;
    points_sort(&sorted, study->points);
    struct split split;
    split_at_changes(&split, &sorted.points, study->band, study->models);
    record_parts(study, &split);
    points_copy_free(&sorted);
}

enum regression_method {
    METHOD_FULL,
    METHOD_ITERATIVE,
    METHOD_INITIAL_GUESS,
    METHOD_INTERVAL,
    METHOD_BISECTION,
};

static const char *const method_names[] = {[METHOD_FULL] = "full",
                                           [METHOD_ITERATIVE] = "iterative",
                                           [METHOD_INITIAL_GUESS] = "initial-guess",
                                           [METHOD_INTERVAL] = "interval",
                                           [METHOD_BISECTION] = "bisection",
                                           NULL};

static void (*const methods[])(const struct study *) = {
    [METHOD_FULL] = method_full,
    [METHOD_ITERATIVE] = method_iterative,
    [METHOD_INITIAL_GUESS] = method_initial_guess,
    [METHOD_INTERVAL] = method_interval,
    [METHOD_BISECTION] = method_bisection,
};

static const char *const statistic_names[] = {"typical", "mean", "max", NULL};

struct regression_options {
    enum regression_method method;
    struct strlist models;
    enum statistic statistic;
    int64_t steps, seed;
    struct strlist predict;
};

static const struct option_spec specs[] = {
    {"method", OPTION_CHOICE, offsetof(struct regression_options, method), .value_name = "METHOD",
     .fallback = "full", .choices = method_names, .help = "how the models are fitted"},
    {"models", OPTION_LIST, offsetof(struct regression_options, models), .value_name = "LIST",
     .choices = model_names, .help = "fit only these models, and choose the class among them"},
    {"statistic", OPTION_CHOICE, offsetof(struct regression_options, statistic),
     .value_name = "NAME", .fallback = "typical", .choices = statistic_names,
     .help = "judge the usual, the amortised or the worst cost"},
    {"steps", OPTION_INT, offsetof(struct regression_options, steps), .value_name = "N",
     .fallback = "3", .least = 1, .most = SPLIT_PARTS_MAX,
     .help = "the parts of interval, or the shares of iterative"},
    {"seed", OPTION_INT, offsetof(struct regression_options, seed), .value_name = "N",
     .fallback = "1", .help = "for the random shares of iterative and initial-guess"},
    {"predict", OPTION_LIST, offsetof(struct regression_options, predict), .value_name = "N",
     .help = "give the cost to expect at this size, with a range"},
};
static const struct option_table option_table = OPTION_TABLE(specs, struct regression_options);

static struct model_set chosen_models(const struct strlist *names)
{
    struct model_set set = {0};
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (!names->count || strlist_has(names, model_kinds[i].name))
            model_set_add(&set, &model_kinds[i]);
    return set;
}

static int check_sizes_to_predict(const struct strlist *sizes)
{
    for (size_t i = 0; i < sizes->count; i++) {
        double size;
        if (!number_parse_real(&size, sizes->items[i]) || !(size > 0))
            return error_set("--predict: '%s' is not a size above 0; write one as 1000000 or 1e6",
                             sizes->items[i]);
    }
    return 0;
}

/* The method fills in the values. */
static void open_predictions(struct series *series, const struct strlist *sizes)
{
    struct growth *growth = &series->growth;
    for (size_t i = 0; i < sizes->count; i++) {
        double size;
        if (!number_parse_real(&size, sizes->items[i]))
            continue;
        bool has_smaller = false;
        bool has_larger = false;
        for (size_t at = 0; at < series->count; at++) {
            has_smaller |= series->sizes[at] <= size;
            has_larger |= series->sizes[at] >= size;
        }
        *ARRAY_PUSH(growth->predictions, growth->prediction_count, growth->prediction_capacity) =
            (struct prediction){size, NAN, NAN, NAN, !has_smaller || !has_larger};
    }
}

static struct band band_of(enum statistic statistic, const struct series *series)
{
    if (statistic == STATISTIC_TYPICAL)
        return series->traits.higher_is_better ? BAND_TYPICAL_RATE : BAND_TYPICAL_COST;
    return (struct band){statistic == STATISTIC_MAX ? 1 : 0, 1};
}

static void regress_series(struct series *series, const struct profile *profile,
                           const struct regression_options *options)
{
    struct points points;
    struct bins bins;
    points_init(&points, series->sizes, series->values, series->count);
    const struct study study = {
        .growth = &series->growth,
        .series = series,
        .points = &points,
        .bins = &bins,
        .models = chosen_models(&options->models),
        .band = band_of(options->statistic, series),
        .statistic = options->statistic,
        .steps = (size_t)options->steps,
        .seed = (uint64_t)options->seed,
    };
    growth_clear(&series->growth);
    verdict_judge(&bins, series, profile, &points, study.models, options->statistic);
    open_predictions(series, &options->predict);
    methods[options->method](&study);
    points_free(&points);
}

static int apply_regression(struct profile *profile, const void *values)
{
    const struct regression_options *options = values;
    if (check_sizes_to_predict(&options->predict) < 0)
        return ERROR_FAILED;
    if (profile->series_count && !profile_has_sizes(profile))
        return error_set("these samples have no sizes to fit models to; give the job a 'size' in "
                         "its matrix, or measure with --size, and use $size in the command");
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].sizes)
            regress_series(&profile->series[i], profile, options);
    bent_classes_withhold(profile);
    return 0;
}

const struct postprocessor regression_postprocessor = {
    .about.name = "regression",
    .about.summary = "fit models of cost against size, and name the growth class",
    .about.description =
        "Fits each model to every series that has sizes, by least squares, and gives its\n"
        "coefficients and r². A model that the samples do not determine is left out.\n"
        "\n"
        "The growth class and its runner-up come from the typical cost at each size, not\n"
        "from the highest r². A class needs three sizes or more, and is reliable when the\n"
        "largest is 30 or more times the smallest.\n"
        "\n"
        "The methods: full fits every model to all samples. iterative and initial-guess\n"
        "choose a model on a random share, and fit only that one to all. interval fits\n"
        "equal parts of the range, and bisection finds the sizes where the cost changes\n"
        "its curve. The class is always that of the whole range.\n",
    .about.options = &option_table,
    .apply = apply_regression,
};
