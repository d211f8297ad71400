#include "cli/report_json.h"

#include <math.h>
#include <stdlib.h>

#include "cli/report_parallel.h"
#include "plugin/line_list.h"
#include "profile/metadata.h"
#include "profile/sampling_error.h"

static void write_series(struct json *json, const struct series *series)
{
    const struct series_figures figures = series_figures(series);
    struct size_median points[SIZE_MEDIANS_MAX];
    const size_t point_count = series->sizes ? series_size_medians(points, series) : 0;
    json_open_object(json, NULL);
    metadata_write_series(json, series, false);
    json_int(json, "count", (int64_t)series->count);
    json_number(json, "median", figures.median);
    json_number(json, "min", figures.min);
    json_number(json, "max", figures.max);
    json_number(json, "total", figures.total);
    json_open_array(json, "by_size");
    for (size_t i = point_count; i-- > 0;) {
        json_open_object(json, NULL);
        json_number(json, "size", points[i].size);
        json_number(json, "median", points[i].median);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void write_figures(struct json *json, const struct call_tree *tree, const char *name,
                          struct function_figures figures)
{
    json_text(json, "name", name);
    json_number(json, "calls", tree->lacks_calls ? NAN : figures.calls);
    json_number(json, "total", figures.total);
    json_number(json, "self", figures.self);
}

static void write_share(struct json *json, const struct call_tree *tree, double part, double whole)
{
    if (tree->sample_cost <= 0)
        return;
    json_number(json, "share", part / whole);
    json_number(json, "share_error", sampling_share_error(part, whole, tree->sample_cost));
}

static void write_lines(struct json *json, const struct profile *profile,
                        const struct view_settings *settings)
{
    struct line_list lines;
    line_list_make(&lines, profile, settings);
    json_number(json, "lines_size", lines.size);
    json_bool(json, "lines_unfinished", lines_are_unfinished(profile));
    json_open_array(json, "lines");
    for (const struct listed_line *line = lines.items; line < lines.items + lines.count; line++) {
        json_open_object(json, NULL);
        json_text(json, "file", line->file);
        json_int(json, "line", line->number);
        json_text(json, "function", line->function);
        json_number(json, "cost", line->cost);
        write_share(json, &profile->tree, line->cost, lines.whole);
        json_text(json, "class", line->growth.class_name);
        json_number(json, "exponent", line->growth.class_name ? line->growth.exponent : NAN);
        json_close_object(json);
    }
    json_close_array(json);
    free(lines.items);
}

static void write_tree(struct json *json, const struct profile *profile,
                       const struct view_settings *settings)
{
    const struct call_tree *tree = &profile->tree;
    struct exact_growth *growths = lines_function_growths(profile);
    struct function_figures *figures = call_tree_functions_by(tree, settings->sort);
    json_text(json, "tree_metric", tree->metric);
    json_text(json, "tree_unit", tree->unit);
    json_bool(json, "tree_distorted", tree->is_distorted);
    const double whole = call_tree_whole_cost(tree);
    if (tree->sample_cost > 0)
        json_number(json, "tree_samples", round(whole / tree->sample_cost));
    json_open_array(json, "functions");
    for (size_t i = 0; i < tree->functions.list.count; i++) {
        const char *name = tree->functions.list.items[figures[i].function];
        if (!view_wants_function(settings, profile, name))
            continue;
        json_open_object(json, NULL);
        write_figures(json, tree, name, figures[i]);
        write_share(json, tree, figures[i].total, whole);
        json_text(json, "class", growths[figures[i].function].class_name);
        json_close_object(json);
    }
    json_close_array(json);
    free(figures);
    free(growths);

    double *totals = call_tree_totals(tree);
    json_open_array(json, "paths");
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        json_open_object(json, NULL);
        write_figures(json, tree, call_tree_name(tree, i),
                      (struct function_figures){
                          .calls = node->calls, .self = node->self, .total = totals[i]});
        write_share(json, tree, totals[i], whole);
        json_number(json, "parent", node->parent == CALL_NONE ? NAN : (double)node->parent);
        json_close_object(json);
    }
    json_close_array(json);
    free(totals);
}

static void write_profile(struct json *json, const struct profile *profile,
                          const struct view_settings *settings)
{
    const bool is_filtered = settings && (settings->series.count || settings->metrics.count);
    json_open_object(json, NULL);
    json_text(json, "id", profile->header.id);
    metadata_write_header(json, profile, false);
    json_open_array(json, "series");
    for (size_t i = 0; i < profile->series_count; i++)
        if (!is_filtered || view_wants_series(settings, &profile->series[i]))
            write_series(json, &profile->series[i]);
    json_close_array(json);
    if (profile->tree.count)
        write_tree(json, profile, settings ? settings : &(struct view_settings){0});
    write_lines(json, profile, settings ? settings : &(struct view_settings){0});
    if (profile->graph)
        report_parallel_json(json, profile);
    json_close_object(json);
}

void report_profile_json(struct json *json, const struct profile *profile)
{
    write_profile(json, profile, NULL);
}

void report_profiles_json(struct json *json, const struct source *source,
                          const struct view_settings *settings)
{
    json_open_array(json, "profiles");
    for (size_t i = 0; i < source->profiles.count; i++)
        write_profile(json, &source->profiles.items[i], settings);
    json_close_array(json);
}
