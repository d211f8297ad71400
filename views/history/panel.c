#include "views/history/panel.h"

#include <math.h>
#include <stdlib.h>

#include "picture/style.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "svg/script.h"
#include "util/order.h"
#include "util/text.h"

enum {
    HEADING_HEIGHT = 22,
    PLOT_MARGINS = 46, /* what plot_place keeps above and below the area */
    PANEL_GAP = 10,
    STRIP_HEIGHT = 12, /* at the foot of the plot, for commits without a value */
    FAILURE_GAP = 8,
    DOT_SPACING_MIN = 7,
    LOG_RATIO = 30,
};

/* The axis spans at least this share of the values, so that noise looks like noise. */
static const double SPAN_MIN = 0.3;

/* The points of one line in one bin. */
struct column {
    double x, level, value, low, high;
    bool is_break;
};

static struct scale choose_scale(struct extent extent)
{
    const double middle = extent.min / 2 + extent.max / 2;
    const double least[] = {middle * (1 - SPAN_MIN / 2), middle * (1 + SPAN_MIN / 2)};
    const bool has_fractions = extent.has_fractions;
    if (isfinite(least[1]))
        extent_add(&extent, least, COUNT_OF(least));
    extent.has_fractions = has_fractions;
    return scale_around(&extent, extent_ratio(&extent) > LOG_RATIO ? SCALE_LOG : SCALE_LINEAR);
}

void history_panel_init(struct panel *panel, const struct chart *chart,
                        const struct chart_panel *data)
{
    struct extent extent = {0};
    *panel = (struct panel){chart, data};
    for (const struct chart_line *line = data->lines; line < data->lines + data->line_count;
         line++) {
        for (size_t i = 0; i < line->count; i++) {
            const struct timeline_point *point = line->points[i];
            const struct series_summary *series = point->series;
            const double band[] = {chart_joined(point, series->lower_quartile),
                                   chart_joined(point, series->upper_quartile), point->level};
            panel->has_noise |= point->level != point->value;
            extent_add(&extent, band, COUNT_OF(band));
            panel->has_spread |= series->lower_quartile < series->upper_quartile;
            panel->has_scaled_points |= point->value != series->points[0].median;
        }
    }
    rings_list(&panel->rings, chart, data);
    for (size_t i = 0; i < panel->rings.count; i++)
        extent_add(&extent, &panel->rings.items[i].value, 1);
    const struct series_summary *newest = data->newest->series;
    panel->y =
        (struct axis){choose_scale(extent), style_metric_title(newest->metric), newest->unit};
    lane_init(&panel->lane, chart, data);
}

void history_panel_free(struct panel *panel)
{
    free(panel->lane.marks);
    free(panel->rings.items);
}

static struct plot place_plot(const struct panel *panel, double top, double height)
{
    enum { ANY_WIDTH = 1000 };
    struct plot plot = {.x = {{SCALE_LINEAR, 0, 1}, .unit = ""}, .y = panel->y};
    plot_place(&plot, (struct box){0, top, ANY_WIDTH, height + PLOT_MARGINS});
    return plot;
}

double history_panel_margin(const struct panel *panel, double plot_height)
{
    return place_plot(panel, 0, plot_height).area.x;
}

static double head_height(const struct panel *panel)
{
    return HEADING_HEIGHT + (double)panel->lane.row_count * LANE_ROW_HEIGHT;
}

double history_panel_frame_height(const struct panel *panel)
{
    return head_height(panel) + PLOT_MARGINS + STRIP_HEIGHT + PANEL_GAP;
}

/* For each bin, whether a commit in it has a value or a failure. */
static bool *find_tried_bins(const struct panel *panel, const struct commit_axis *axis)
{
    const struct chart_job *job = panel->data->job;
    bool *is_tried = xcalloc(axis->bin_count, sizeof(*is_tried));
    for (size_t i = 0; i < job->success_count; i++)
        is_tried[commit_axis_bin(axis, job->successes[i])] = true;
    for (size_t i = 0; i < job->failure_count; i++)
        is_tried[commit_axis_bin(axis, job->failures[i].commit)] = true;
    return is_tried;
}

void history_panel_note_usage(struct usage *usage, const struct panel *panel,
                              const struct commit_axis *axis)
{
    for (size_t i = 0; i < panel->lane.count; i++) {
        const struct mark *mark = &panel->lane.marks[i];
        usage->signs[mark->sign][mark->verdict] |= mark->is_placed;
        usage->certain_step |= (mark->sign == SIGN_RISE || mark->sign == SIGN_FALL) &&
                               mark->point->own.evidence != EVIDENCE_STORED;
    }
    usage->raw |= panel->has_noise;
    usage->merged |= panel->rings.count > 0;
    usage->signs[SIGN_FAILED][VERDICT_UNCHANGED] |= panel->data->job->failure_count > 0;
    usage->spread |= panel->has_spread || axis->bin_count < axis->count;
    bool *is_tried = find_tried_bins(panel, axis);
    for (size_t i = 0; i < axis->bin_count; i++)
        usage->gap |= !is_tried[i];
    free(is_tried);
    for (size_t i = 0; i < axis->count; i++)
        usage->tag |= axis->sources[i].tags != NULL;
}

static void draw_strip(struct svg *svg, const struct panel *panel, const struct commit_axis *axis,
                       double bottom)
{
    bool *is_tried = find_tried_bins(panel, axis);
    struct svg_path gaps = {svg};
    const double y = bottom - STRIP_HEIGHT / 2.0;
    for (size_t bin = 0; bin <= axis->bin_count; bin++) {
        const bool is_gap = bin < axis->bin_count && !is_tried[bin];
        const double x = commit_axis_place(axis, (double)commit_axis_bin_start(axis, bin) - 0.5);
        if (is_gap == (bin && !is_tried[bin - 1]))
            continue;
        if (is_gap)
            svg_path_lift(&gaps);
        svg_path_to(&gaps, (struct point){x, y});
    }
    svg_path_end(&gaps, "line grey unmeasured");
    free(is_tried);

    const struct chart_job *job = panel->data->job;
    double last_x = -INFINITY;
    for (size_t i = 0; i < job->failure_count; i++) {
        const double x = commit_axis_place(axis, (double)job->failures[i].commit);
        if (x - last_x < FAILURE_GAP)
            continue;
        sign_draw(svg, SIGN_FAILED, VERDICT_UNCHANGED, (struct point){x, y});
        last_x = x;
    }
}

/* Of a bin with a break in it, only what follows the break is drawn. `out` has room for all. */
static size_t list_columns(struct column *out, const struct chart_line *line,
                           const struct commit_axis *axis, const struct scale *y)
{
    double *values = xcalloc(line->count, sizeof(*values));
    size_t count = 0;
    for (size_t end = 0; end < line->count;) {
        const size_t bin = commit_axis_bin(axis, line->points[end]->commit);
        size_t start = end;
        for (; end < line->count && commit_axis_bin(axis, line->points[end]->commit) == bin; end++)
            start = chart_is_break(line, end) ? end : start;
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = start; i < end; i++) {
            const struct timeline_point *point = line->points[i];
            values[i] = point->value;
            low = fmin(low, chart_joined(point, point->series->lower_quartile));
            high = fmax(high, chart_joined(point, point->series->upper_quartile));
        }
        const double value = order_quantile(values + start, end - start, 0.5);
        for (size_t i = start; i < end; i++)
            values[i] = line->points[i]->level;
        const double middle =
            (double)(line->points[start]->commit + line->points[end - 1]->commit) / 2;
        out[count] =
            (struct column){commit_axis_place(axis, middle),
                            scale_place(y, order_quantile(values + start, end - start, 0.5)),
                            scale_place(y, value),
                            scale_place(y, low),
                            scale_place(y, high),
                            !count || chart_is_break(line, start)};
        count++;
    }
    free(values);
    return count;
}

static void end_path(struct svg_path *path, const char *classes, size_t machine)
{
    char *all = xformat("%s %s", classes, palette_hue(machine));
    svg_path_end(path, all);
    free(all);
}

/* Runs along the lower edge and back along the upper one. A single column gets a little width. */
static void add_band(struct svg_path *band, const struct column *columns, size_t count)
{
    const double half = count == 1 ? 4 : 0;
    svg_path_lift(band);
    for (size_t i = 0; i < count; i++)
        svg_path_to(band, (struct point){columns[i].x - half, columns[i].low});
    if (count == 1) {
        svg_path_to(band, (struct point){columns->x + half, columns->low});
        svg_path_to(band, (struct point){columns->x + half, columns->high});
    }
    for (size_t i = count; i-- > 0;)
        svg_path_to(band, (struct point){columns[i].x - half, columns[i].high});
}

static void draw_line(struct svg *svg, const struct chart_line *line,
                      const struct commit_axis *axis, const struct scale *y, bool has_noise)
{
    struct column *columns = xcalloc(line->count, sizeof(*columns));
    const size_t count = list_columns(columns, line, axis, y);
    const bool has_dots = (double)count * DOT_SPACING_MIN <= columns[count - 1].x - columns->x;
    struct svg_path band = {svg};
    struct svg_path median = {svg};
    struct svg_path dots = {svg};
    struct svg_path raw = {svg}; /* in place of dots that would run together */
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end < count && !columns[end].is_break)
            continue;
        add_band(&band, columns + start, end - start);
        svg_path_lift(&median);
        for (size_t i = start; i < end; i++) {
            const struct point point = {columns[i].x, columns[i].value};
            svg_path_to(&median, (struct point){point.x, columns[i].level});
            if (!has_dots && has_noise) {
                if (i == start)
                    svg_path_lift(&raw);
                svg_path_to(&raw, point);
            }
            if (!has_dots && end - start > 1)
                continue;
            svg_path_lift(&dots);
            svg_path_to(&dots, point);
            svg_path_to(&dots, (struct point){point.x + 0.01, point.y});
        }
        start = end;
    }
    char *classes = xformat("line median %s", palette_dash(line->machine));
    end_path(&band, "fill spread", line->machine);
    end_path(&raw, "line raw", line->machine);
    end_path(&dots, "line points", line->machine);
    end_path(&median, classes, line->machine);
    free(classes);
    free(columns);
}

/* From each sign that has words down to its point. A drift or a gap shades its commits. */
static void draw_guides(struct svg *svg, const struct panel *panel, const struct commit_axis *axis,
                        const struct plot *plot)
{
    for (size_t i = 0; i < panel->lane.count; i++) {
        const struct mark *mark = &panel->lane.marks[i];
        if (!mark->has_words || !mark->point)
            continue;
        const double x = commit_axis_place(axis, (double)mark->commit);
        const double y = scale_place(&plot->y.scale, mark->point->level);
        svg_line(svg, "line grey guide", (struct point){x, plot->area.y - 4}, (struct point){x, y});
        const struct timeline_point *end = mark->point;
        const bool is_in_gap =
            (mark->sign == SIGN_RISE || mark->sign == SIGN_FALL) && end->own.unmeasured;
        if (mark->sign != SIGN_DRIFT && !is_in_gap)
            continue;
        const double from = commit_axis_place(
            axis, (double)(end - (is_in_gap ? 1 : end->marks.drift_span))->commit);
        svg_rect(svg, "fill grey span",
                 (struct box){from, plot->area.y, x - from, plot->area.height});
    }
}

/* The name is shortened before its ending is, since the ending tells similar panels apart. */
static void draw_name(struct svg *svg, struct label label, const char *name, const char *ending)
{
    char *whole = xformat("%s%s", name, ending);
    const double ending_room = fmin(label_width(label.font, ending), label.room * 0.6);
    char *short_name = label_shorten(label.font, name, label.room - ending_room);
    char *short_ending =
        label_shorten(label.font, ending, label.room - label_width(label.font, short_name) + 1);
    char *shown = xformat("%s%s", short_name, short_ending);
    svg_open(svg, "g", NULL);
    if (!text_equal(shown, whole))
        svg_tooltip(svg, whole);
    label.room = 0;
    label_draw(svg, label, shown);
    svg_close(svg);
    free(shown);
    free(short_ending);
    free(short_name);
    free(whole);
}

static void draw_heading(struct svg *svg, const struct panel *panel, struct box box)
{
    const struct profile_summary *profile = panel->data->newest->profile;
    const struct series_summary *newest = panel->data->newest->series;
    struct buffer facts = {0};
    buffer_printf(&facts, "latest level %s",
                  number_human(panel->data->newest->level, newest->unit).text);
    if (!isnan(newest->points->size))
        buffer_printf(&facts, " at n = %s", number_exact(newest->points->size).text);
    if (*newest->class_name)
        buffer_printf(&facts, ", %s", newest->class_name);
    if (newest->traits.higher_is_better)
        buffer_add_text(&facts, "; higher is better");
    if (panel->has_scaled_points)
        buffer_add_text(&facts, "; other sizes scaled to join");
    const double room = fmin(label_width(FONT_BODY, buffer_text(&facts)) + 1, box.width * 0.6);
    const double y = box.y + 14;
    label_draw(
        svg,
        (struct label){{box.x + box.width, y}, room, FONT_BODY, ANCHOR_END, .classes = "muted"},
        buffer_text(&facts));
    buffer_free(&facts);

    const bool names_collector = *profile->collector && profile->has_commit &&
                                 !text_equal(profile->collector, PROFILE_DEFAULT_COLLECTOR) &&
                                 !text_equal(profile->collector, newest->metric);
    char *name = summary_is_named_after_job(profile, newest)
                     ? xstrdup(profile->job)
                     : xformat("%s · %s", profile->job, newest->name);
    char *ending = xformat(": %s%s%s", newest->metric, names_collector ? ", by " : "",
                           names_collector ? profile->collector : "");
    draw_name(svg, (struct label){{box.x, y}, box.width - room - 16, FONT_HEADING}, name, ending);
    free(ending);
    free(name);
}

void history_panel_draw(struct svg *svg, const struct panel *panel, const struct commit_axis *axis,
                        struct box box)
{
    const double lane_bottom = box.y + head_height(panel);
    struct plot plot =
        place_plot(panel, lane_bottom, box.height - history_panel_frame_height(panel));
    plot.area.x = plot.x.scale.start = axis->left;
    plot.area.width = axis->width;
    plot.x.scale.end = axis->left + axis->width;
    struct box whole = plot.area;
    whole.height += STRIP_HEIGHT;
    const double top = box.y + HEADING_HEIGHT;

    svg_open_region(svg, "panel",
                    (struct box){whole.x, top, whole.width, whole.y + whole.height - top});
    draw_heading(svg, panel, box);
    plot_draw_axes(svg, &plot);
    commit_axis_draw(svg, axis, whole);
    draw_guides(svg, panel, axis, &plot);
    draw_strip(svg, panel, axis, whole.y + whole.height);
    for (size_t i = 0; i < panel->data->line_count; i++)
        draw_line(svg, &panel->data->lines[i], axis, &plot.y.scale, panel->has_noise);
    rings_draw(svg, &panel->rings, axis, &plot.y.scale);
    lane_draw(svg, &panel->lane, axis, lane_bottom);
    svg_close(svg);
}
