/* Fits the models to every series that has sizes, and names its growth class. */
#include <stdio.h>

#include "plugin/postprocessor.h"
#include "stats/fit.h"
#include "stats/growth.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

_Static_assert(MODEL_DEGREE_MAX + 1 <= MODEL_COEFFICIENTS_MAX, "a profile must hold every fit");

/* Starting a process takes about a millisecond, so a run this short may be little else. */
static const double BRIEF_RUN_NS = 3e6;

enum regression_method { METHOD_FULL };

static const char *const method_names[] = {[METHOD_FULL] = "full", NULL};

struct regression_options {
    enum regression_method method;
    struct strlist models;
};

static const struct option_spec specs[] = {
    {"method", OPTION_CHOICE, offsetof(struct regression_options, method), .value_name = "METHOD",
     .fallback = "full", .choices = method_names, .help = "how the models are fitted"},
    {"models", OPTION_LIST, offsetof(struct regression_options, models), .value_name = "LIST",
     .choices = model_names, .help = "fit only these models, and choose the class among them"},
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

static void record_fit(struct growth *growth, const struct fit *fit)
{
    struct model *model = growth_add_model(growth, fit->kind->name);
    memcpy(model->coefficients, fit->coefficients, sizeof(fit->coefficients));
    model->coefficient_count = fit->kind->coefficient_count;
    model->r2 = fit->r2;
    model->from = fit->from;
    model->to = fit->to;
}

static void fit_full(struct growth *growth, const struct points *points, struct model_set models)
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
        struct fit fit;
        if (model_set_has(models, &model_kinds[i]) && fit_model(&fit, &model_kinds[i], points))
            record_fit(growth, &fit);
    }
}

typedef void method_function(struct growth *, const struct points *, struct model_set);
static method_function *const methods[] = {[METHOD_FULL] = fit_full};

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
    return text_equal(header->collector, "time") && text_equal(series->metric, "wall") &&
           verdict->winner && verdict->winner->degree == 0 &&
           bins->items[bins->count - 1].value < BRIEF_RUN_NS;
}

static void name_class(struct series *series, const struct profile_header *header,
                       const struct points *points, struct model_set models)
{
    struct bins bins;
    bins_make(&bins, points, series->higher_is_better ? BAND_TYPICAL_RATE : BAND_TYPICAL_COST);
    const struct growth_verdict verdict = growth_classify(&bins, models);

    struct growth *growth = &series->growth;
    if (verdict.winner)
        snprintf(growth->class_name, sizeof(growth->class_name), "%s", verdict.winner->name);
    if (verdict.runner_up)
        snprintf(growth->runner_up, sizeof(growth->runner_up), "%s", verdict.runner_up->name);
    const bool is_swamped = is_all_start_up(series, header, &verdict, &bins);
    char *warning = describe_doubt(is_swamped ? GROWTH_FIXED_COST : verdict.doubt, &bins);
    if (warning)
        strlist_take(&growth->warnings, warning);
}

static void regress_series(struct series *series, const struct profile_header *header,
                           const struct regression_options *options)
{
    const struct model_set models = chosen_models(&options->models);
    struct points points;
    points_init(&points, series->sizes, series->values, series->count);
    growth_clear(&series->growth);
    methods[options->method](&series->growth, &points, models);
    name_class(series, header, &points, models);
    points_free(&points);
}

static int apply_regression(struct profile *profile, const void *options)
{
    if (profile->series_count && !profile_has_sizes(profile))
        return error_set("these samples have no sizes to fit models to; give the job a 'size' in "
                         "its matrix, or measure with --size, and use $size in the command");
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].sizes)
            regress_series(&profile->series[i], &profile->header, options);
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
        "largest is 30 or more times the smallest.\n",
    .about.options = &option_table,
    .apply = apply_regression,
};
