/* Fits the models to every series that has sizes, and names its growth class. */
#include "plugin/postprocessor.h"
#include "postprocessors/regression/verdict.h"
#include "stats/fit.h"
#include "util/error.h"

_Static_assert(MODEL_DEGREE_MAX + 1 <= MODEL_COEFFICIENTS_MAX, "a profile must hold every fit");

enum regression_method { METHOD_FULL };

static const char *const method_names[] = {[METHOD_FULL] = "full", NULL};

static const char *const statistic_names[] = {"typical", "mean", "max", NULL};

struct regression_options {
    enum regression_method method;
    struct strlist models;
    enum statistic statistic;
};

static const struct option_spec specs[] = {
    {"method", OPTION_CHOICE, offsetof(struct regression_options, method), .value_name = "METHOD",
     .fallback = "full", .choices = method_names, .help = "how the models are fitted"},
    {"models", OPTION_LIST, offsetof(struct regression_options, models), .value_name = "LIST",
     .choices = model_names, .help = "fit only these models, and choose the class among them"},
    {"statistic", OPTION_CHOICE, offsetof(struct regression_options, statistic),
     .value_name = "NAME", .fallback = "typical", .choices = statistic_names,
     .help = "judge the usual, the amortised or the worst cost"},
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

static void regress_series(struct series *series, const struct profile *profile,
                           const struct regression_options *options)
{
    const struct model_set models = chosen_models(&options->models);
    struct points points;
    points_init(&points, series->sizes, series->values, series->count);
    growth_clear(&series->growth);
    methods[options->method](&series->growth, &points, models);
    verdict_judge(series, profile, &points, models, options->statistic);
    points_free(&points);
}

static int apply_regression(struct profile *profile, const void *options)
{
    if (profile->series_count && !profile_has_sizes(profile))
        return error_set("these samples have no sizes to fit models to; give the job a 'size' in "
                         "its matrix, or measure with --size, and use $size in the command");
    for (size_t i = 0; i < profile->series_count; i++)
        if (profile->series[i].sizes)
            regress_series(&profile->series[i], profile, options);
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
