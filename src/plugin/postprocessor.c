#include "plugin/postprocessor.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

enum { LISTED_MAX = 8 };

bool postprocessor_fits(const struct postprocessor *postprocessor, const struct profile *profile)
{
    return !postprocessor->fits || postprocessor->fits(profile);
}

/* Two series that differed only in their units must not become one. */
static void keep_apart(struct names *subjects, struct series *series, const char *old_unit)
{
    size_t number = 0;
    char *subject = xformat("%s\n%s\n%s", series->name, series->metric, series->unit);
    const bool is_taken = names_find(&number, subjects, subject);
    names_intern(subjects, subject);
    free(subject);
    if (!is_taken)
        return;
    char *unit = xformat("%s (from %s)", series->unit, old_unit);
    free(series->unit);
    series->unit = unit;
}

bool postprocessor_rewrite(struct profile *profile, series_rewriter *rewrite, void *context)
{
    struct series *results = xcalloc(profile->series_count, sizeof(*results));
    struct names subjects = {0};
    bool is_any_left = false;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        series_copy(&results[i], series);
        series_clear_samples(&results[i]);
        rewrite(&results[i], series, context);
        is_any_left |= results[i].count > 0;
        if (results[i].count)
            keep_apart(&subjects, &results[i], series->unit);
        if (!series_same_samples(&results[i], series) || !series_same_subject(&results[i], series))
            growth_clear(&results[i].growth);
    }
    for (size_t i = 0; i < profile->series_count; i++) {
        series_free(is_any_left ? &profile->series[i] : &results[i]);
        if (is_any_left)
            profile->series[i] = results[i];
    }
    if (is_any_left)
        profile_reindex(profile);
    names_free(&subjects);
    free(results);
    return is_any_left;
}

static void list_once(struct strlist *list, const char *text)
{
    if (list->count <= LISTED_MAX && !strlist_has(list, text))
        strlist_add(list, list->count < LISTED_MAX ? text : "...");
}

static void add_metric(struct buffer *out, const struct profile *profile, const char *metric)
{
    const char *unit = NULL;
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        if (!text_equal(series->metric, metric) || (unit && !text_equal(series->unit, unit)))
            continue;
        const struct series_figures figures = series_figures(series);
        unit = series->unit;
        least = fmin(least, figures.min);
        most = fmax(most, figures.max);
    }
    buffer_printf(out, "%s", metric);
    if (unit)
        buffer_printf(out, " (%s to %s)", number_human(least, unit).text,
                      number_human(most, unit).text);
}

char *postprocessor_describe_series(const struct profile *profile)
{
    struct strlist names = {0};
    struct strlist metrics = {0};
    double from = INFINITY;
    double to = -INFINITY;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        list_once(&names, series->name);
        list_once(&metrics, series->metric);
        for (size_t j = 0; series->sizes && j < series->count; j++) {
            from = fmin(from, series->sizes[j]);
            to = fmax(to, series->sizes[j]);
        }
    }
    struct buffer text = {0};
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&text, "%s%s", i ? ", " : "names: ", names.items[i]);
    for (size_t i = 0; i < metrics.count; i++) {
        buffer_printf(&text, "%s", i ? ", " : "; metrics: ");
        add_metric(&text, profile, metrics.items[i]);
    }
    if (from <= to)
        buffer_printf(&text, "; sizes: %s to %s", number_exact(from).text, number_exact(to).text);
    strlist_free(&names);
    strlist_free(&metrics);
    return buffer_detach(&text);
}

int postprocessor_require_sizes(const struct profile *profile)
{
    if (profile_has_sizes(profile))
        return 0;
    return error_set("these samples have no sizes; give the job a 'size' in its matrix, or measure "
                     "with --size, and use $size in the command");
}

int postprocessor_require_series(const struct profile *profile)
{
    return profile->series_count ? 0 : error_set("this profile has no series of samples");
}

struct options *pipeline_add(struct pipeline *pipeline, const struct plugin *postprocessor)
{
    struct pipeline_step *step = ARRAY_PUSH(pipeline->steps, pipeline->count, pipeline->capacity);
    step->postprocessor = (const struct postprocessor *)postprocessor;
    options_init(&step->options, postprocessor->options);
    return &step->options;
}

void pipeline_init_default(struct pipeline *pipeline, const struct registry *registry)
{
    *pipeline = (struct pipeline){.needs_sizes = true};
    const struct plugin *regression = plugin_find(registry, PLUGIN_POSTPROCESSOR, "regression");
    if (regression)
        pipeline_add(pipeline, regression);
}

void pipeline_describe(struct strlist *steps, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++) {
        struct strlist words = {0};
        strlist_add(&words, pipeline->steps[i].postprocessor->about.name);
        options_describe(&words, &pipeline->steps[i].options);
        strlist_take(steps, strlist_join(&words, " "));
        strlist_free(&words);
    }
}

bool pipeline_affects(const struct pipeline *pipeline, const struct profile *profile)
{
    if (profile->outcome.kind != OUTCOME_OK && !profile->series_count)
        return false;
    bool fits_any = false;
    for (size_t i = 0; i < pipeline->count; i++)
        fits_any |= postprocessor_fits(pipeline->steps[i].postprocessor, profile);
    return fits_any && (!pipeline->needs_sizes || profile_has_sizes(profile));
}

int pipeline_apply(struct profile *profile, const struct pipeline *pipeline)
{
    if (!pipeline_affects(pipeline, profile))
        return 0;
    for (size_t i = 0; i < pipeline->count; i++) {
        const struct pipeline_step *step = &pipeline->steps[i];
        if (postprocessor_fits(step->postprocessor, profile) &&
            step->postprocessor->apply(profile, step->options.values) < 0)
            return error_prefix("%s", step->postprocessor->about.name);
    }
    pipeline_describe(&profile->header.postprocessors, pipeline);
    return 0;
}

void pipeline_select(struct profile *profile, const struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count && profile->series_count; i++) {
        const struct pipeline_step *step = &pipeline->steps[i];
        if (!step->postprocessor->only_selects ||
            step->postprocessor->apply(profile, step->options.values) == 0)
            continue;
        for (size_t j = 0; j < profile->series_count; j++)
            series_clear_samples(&profile->series[j]);
        profile_reindex(profile);
    }
}

void pipeline_free(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->count; i++)
        options_free(&pipeline->steps[i].options);
    free(pipeline->steps);
    *pipeline = (struct pipeline){0};
}
