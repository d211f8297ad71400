/* The summary view: each profile's figures, classes and failure, for the terminal. */
#include <math.h>
#include <stdlib.h>

#include "parallel.h"
#include "plugin/line_text.h"
#include "plugin/speedup_text.h"
#include "plugin/text_view.h"
#include "stats/model.h"
#include "util/number.h"
#include "util/text.h"

enum { LISTED_SIZES_MAX = 20, LISTED_FUNCTIONS_MAX = 8 };

struct summary_options {
    bool verbose;
};

struct summary {
    struct buffer *out;
    const struct view_input *input;
    const struct summary_options *options;
    bool lists_details;
};

/* Unlike a picture, a table has room for the details, unless it is of many things. */
static bool is_listed(const struct summary *summary, const struct series *series)
{
    const struct view_settings *settings = summary->input->settings;
    struct series plain = *series;
    plain.traits.is_detail &= !summary->lists_details;
    return series->count && view_wants_series(settings, &plain);
}

static void add_series_row(struct table *table, const struct series *series, bool with_name)
{
    struct size_median points[SIZE_MEDIANS_MAX];
    series_size_medians(points, series);
    const struct growth *growth = &series->growth;
    const struct series_figures figures = series_figures(series);
    table_add(table, STYLE_PLAIN, with_name ? series->name : "");
    table_add(table, STYLE_PLAIN, series->metric);
    table_add(table, STYLE_BOLD, number_human(points[0].median, series->unit).text);
    if (series->sizes)
        table_addf(table, STYLE_PLAIN, "at n = %s", number_exact(points[0].size).text);
    else
        table_addf(table, STYLE_PLAIN, "%s to %s", number_human(figures.min, series->unit).text,
                   number_human(figures.max, series->unit).text);
    table_addf(table, STYLE_FAINT, "%zu %s%s", series->count,
               series->is_summary ? "summary value" : "sample", text_plural(series->count));
    table_addf(table, STYLE_CYAN, "%s%s%s", growth->class_name, *growth->class_name ? " " : "",
               model_class_label(growth->class_name));
    if (*growth->runner_up)
        table_addf(table, STYLE_FAINT, "runner-up: %s", growth->runner_up);
    table_end_row(table);
}

static char *describe_prediction(const struct prediction *prediction, const struct series *series)
{
    struct buffer text = {0};
    buffer_printf(&text, "at n = %s, ", number_exact(prediction->size).text);
    if (isnan(prediction->value)) {
        buffer_add_text(&text, *series->growth.class_name ? "too large to predict"
                                                          : "no prediction without a class");
        return buffer_detach(&text);
    }
    buffer_printf(&text, "expect %s (%s ", number_human(prediction->value, series->unit).text,
                  number_human(prediction->low, series->unit).text);
    if (isnan(prediction->high))
        buffer_add_text(&text, "or more)");
    else
        buffer_printf(&text, "to %s)", number_human(prediction->high, series->unit).text);
    buffer_add_text(&text, prediction->is_extrapolated ? ", an extrapolation" : "");
    return buffer_detach(&text);
}

static void add_remarks(struct table *table, const struct series *series, bool with_name)
{
    const struct growth *growth = &series->growth;
    const char *name = with_name ? series->name : "";
    for (size_t i = 0; i < growth->notes.count; i++)
        table_add_line(table, STYLE_PLAIN, "%s%s%s: %s", name, *name ? " " : "", series->metric,
                       growth->notes.items[i]);
    for (size_t i = 0; i < growth->prediction_count; i++) {
        char *text = describe_prediction(&growth->predictions[i], series);
        table_add_line(table, STYLE_PLAIN, "%s%s%s: %s", name, *name ? " " : "", series->metric,
                       text);
        free(text);
    }
    for (size_t i = 0; i < growth->warnings.count; i++)
        table_add_line(table, STYLE_YELLOW, "warning: %s%s%s: %s", name, *name ? " " : "",
                       series->metric, growth->warnings.items[i]);
}

static void add_sizes(const struct summary *summary, const struct series *series)
{
    struct size_median points[SIZE_MEDIANS_MAX];
    const size_t count = series->sizes ? series_size_medians(points, series) : 0;
    if (count < 2 || count > LISTED_SIZES_MAX)
        return;
    struct table table = text_view_table(summary->input, "rrr");
    table_add_headings(&table, (const char *const[]){"n", series->metric, "step", NULL});
    for (size_t i = count; i-- > 0;) {
        table_add(&table, STYLE_PLAIN, number_exact(points[i].size).text);
        table_add(&table, STYLE_PLAIN, number_human(points[i].median, series->unit).text);
        if (i + 1 < count && points[i + 1].median > 0)
            table_addf(&table, STYLE_FAINT, "%.2fx", points[i].median / points[i + 1].median);
        table_end_row(&table);
    }
    buffer_add_char(summary->out, '\n');
    table_render(summary->out, &table);
}

static void add_models(const struct summary *summary, const struct series *series)
{
    const struct growth *growth = &series->growth;
    const struct unit_scale scale = number_scale(series_figures(series).max, series->unit);
    struct table table = text_view_table(summary->input, "lrl");
    const bool is_piecewise = growth_is_piecewise(growth);
    if (!growth->model_count)
        return;
    table_add(&table, STYLE_FAINT, "model");
    table_add(&table, STYLE_FAINT, "r²");
    table_add(&table, STYLE_FAINT, is_piecewise ? "sizes" : "");
    table_addf(&table, STYLE_FAINT, "%s %s%s%s", series->name, series->metric,
               *scale.label ? " in " : "", scale.label);
    table_end_row(&table);
    for (size_t i = 0; i < growth->model_count; i++) {
        const struct model *model = &growth->models[i];
        const struct model_kind *kind = model_find(model->name);
        const enum style style =
            is_piecewise || text_equal(model->name, growth->class_name) ? STYLE_CYAN : STYLE_PLAIN;
        struct buffer formula = {0};
        if (kind)
            model_add_formula(&formula, kind, model->coefficients, scale.factor);
        table_add(&table, style, model->name);
        table_addf(&table, style, isnan(model->r2) ? "-" : "%.4f", model->r2);
        table_addf(&table, style, is_piecewise ? "%s to %s" : "%.0s%.0s",
                   number_exact(model->from).text, number_exact(model->to).text);
        table_add(&table, style, buffer_text(&formula));
        table_end_row(&table);
        buffer_free(&formula);
    }
    buffer_add_char(summary->out, '\n');
    table_render(summary->out, &table);
}

static void add_series(const struct summary *summary, const struct profile *profile)
{
    const bool verbose = summary->options->verbose;
    const bool is_single = profile_has_one_name(profile);
    const bool with_name =
        !is_single ||
        (profile->series_count && !text_after(profile->header.job, profile->series[0].name));
    struct table table = text_view_table(summary->input, "llrlr");
    for (size_t i = 0; i < profile->series_count; i++)
        if (is_listed(summary, &profile->series[i]))
            add_series_row(&table, &profile->series[i], with_name);
    for (size_t i = 0; i < profile->series_count; i++)
        if (is_listed(summary, &profile->series[i]) &&
            (verbose || view_wants_series(summary->input->settings, &profile->series[i])))
            add_remarks(&table, &profile->series[i], with_name);
    table_render(summary->out, &table);

    size_t explained = 0;
    for (size_t i = 0; i < profile->series_count; i++) {
        const bool is_asked_for = is_single || summary->input->settings->series.count;
        if (!is_listed(summary, &profile->series[i]) ||
            !(verbose || (is_asked_for && !explained++)))
            continue;
        add_sizes(summary, &profile->series[i]);
        add_models(summary, &profile->series[i]);
    }
}

static void add_functions(const struct summary *summary, const struct profile *profile)
{
    struct buffer text = {0};
    struct view_input input = *summary->input;
    struct view_settings settings = *input.settings;
    /* Whole stacks have so many wrappers that the largest totals would be those alone. */
    if (profile->tree.sample_cost > 0 && settings.sort == ORDER_TOTAL)
        settings.sort = ORDER_SELF;
    input.settings = &settings;
    if (text_view_add_functions(&text, &input, profile,
                                summary->options->verbose ? 0 : LISTED_FUNCTIONS_MAX)) {
        struct table hint = text_view_table(summary->input, NULL);
        table_add_line(&hint, STYLE_FAINT, "the views %stable, tree, treemap and flame show more",
                       profile->lines.count ? "lines, " : "");
        table_render(&text, &hint);
        buffer_printf(summary->out, "%s%s", profile->series_count ? "\n" : "", text.data);
    }
    buffer_free(&text);
}

static void add_superlinear_lines(const struct summary *summary, const struct profile *profile)
{
    struct line_list lines;
    line_list_make(&lines, profile, summary->input->settings);
    line_text_add_superlinear(summary->out, summary->input, &lines);
    free(lines.items);
}

static void add_profile(const struct summary *summary, const struct profile *profile)
{
    text_view_add_profile(summary->out, summary->input, profile, true);
    add_series(summary, profile);
    add_superlinear_lines(summary, profile);
    add_functions(summary, profile);
    if (profile->graph)
        summary_add_parallel(summary->out, summary->input, profile, summary->options->verbose);
    speedup_text_add(summary->out, summary->input, &profile->simulation);
}

static int draw_summary(struct buffer *out, const struct view_input *input, const void *options)
{
    struct summary summary = {out, input, options};
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        text_view_add_source(out, input, i);
        for (size_t j = 0; j < source->profile_count; j++) {
            summary.lists_details =
                summary.options->verbose || profile_has_one_name(&source->profiles[j]);
            add_profile(&summary, &source->profiles[j]);
        }
    }
    return 0;
}

static bool fits_any_profile(const struct profile *profile)
{
    return profile != NULL;
}

static const struct option_spec specs[] = {
    {"verbose", OPTION_FLAG, offsetof(struct summary_options, verbose), 'v',
     .help = "sizes and models for every series, and every function"},
};
static const struct option_table options = OPTION_TABLE(specs, struct summary_options);

const struct view summary_view = {
    .about =
        {
            .name = "summary",
            .summary = "values, growth classes and failures, in the terminal (the default)",
            .description =
                "For each series: the median (at the largest size, if there are sizes) and the\n"
                "growth class with its runner-up. The main series also gets its median at each\n"
                "size and its models; --series and --metric choose another. A call tree is\n"
                "shown as its largest functions.\n",
            .options = &options,
        },
    .needs = "a profile",
    .fits = fits_any_profile,
    .draw = draw_summary,
};
