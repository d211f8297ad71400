#include "views/bars/drawing.h"

#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "picture/style.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "svg/plot.h"
#include "util/number.h"
#include "util/text.h"

enum {
    HEADING_BASELINE = 13,
    NOTE_LINES_MAX = 4,
    GROUP_HEIGHT = 24,
    AXIS_HEIGHT = 44,
    GAP = 8,
    SWATCH = 10,
    KEY_ROW_HEIGHT = 18,
    SOLID_HUES = 8,
    KEYS_MAX = 2 * SOLID_HUES,
    TEXT_DROP = 4,
    CAP = 3,
    DOTS_MAX = 200,
    VALUES_WIDTH_MIN = 56,
    LOG_RATIO = 100,
};

static const double LABELS_SHARE = 0.4;
static const double BAR_SHARE = 0.72;
static const double HEADROOM = 1.02;
static const double DOT_RADIUS = 2.2;
/* Its multiples spread evenly between 0 and 1, however many are taken. */
static const double GOLDEN_RATIO = 0.6180339887;

static const struct series *first_series(const struct chart *chart)
{
    return chart->parts->reading->series;
}

static char *fill_classes(const char *role, size_t hue)
{
    return xformat("%s fill %s%s", role, palette_hue(hue),
                   hue / SOLID_HUES % 2 ? " overlapping" : "");
}

static char *explain(const struct chart *chart)
{
    size_t most_runs = 0;
    size_t rising_count = 0;
    bool has_summaries = false;
    for (size_t i = 0; i < chart->part_count; i++) {
        const struct reading *reading = chart->parts[i].reading;
        most_runs = reading->run_count > most_runs ? reading->run_count : most_runs;
        rising_count += reading->series->traits.higher_is_better;
        has_summaries = has_summaries || reading->series->is_summary;
    }
    struct buffer text = {0};
    if (chart->options->shows_distribution)
        buffer_add_text(&text, "Dots: runs. Box: their middle half. Line and figure: the median.");
    else if (most_runs == 1)
        buffer_add_text(&text, "One value each, so no error bars.");
    else if (chart->options->stack)
        buffer_add_text(&text, "Parts: medians. Error bars: the middle half of each part's runs.");
    else
        buffer_add_text(&text, "Bars: medians. Error bars: the middle half of the runs.");
    if (chart->options->shows_distribution && most_runs > DOTS_MAX)
        buffer_printf(&text, " At most %d dots, at even ranks from least to greatest.", DOTS_MAX);
    if (has_summaries)
        buffer_add_text(&text, " Some values are summaries of runs that were not kept.");
    if (rising_count)
        buffer_printf(&text, " Higher is better%s.",
                      rising_count < chart->part_count ? " for some" : "");
    return buffer_detach(&text);
}

/* Returns where the key ends, and draws it unless `svg` is NULL. */
static double lay_out_key(struct svg *svg, const struct strlist *names, struct box box)
{
    struct label label = {{box.x, box.y + KEY_ROW_HEIGHT}, box.width / 2 - SWATCH - 3 * GAP};
    for (size_t i = 0; i < names->count && i < KEYS_MAX; i++) {
        const double width = fmin(label_width(label.font, names->items[i]), label.room);
        if (label.at.x + SWATCH + GAP + width > box.x + box.width)
            label.at = (struct point){box.x, label.at.y + KEY_ROW_HEIGHT};
        const struct box swatch = {label.at.x, label.at.y - SWATCH + 1, SWATCH, SWATCH};
        label.at.x += SWATCH + GAP / 2.0;
        if (svg) {
            char *classes = fill_classes("swatch", i);
            svg_rect(svg, classes, swatch);
            label_draw(svg, label, names->items[i]);
            free(classes);
        }
        label.at.x += width + 2 * GAP;
    }
    label.at.x = box.x;
    label_add_rest(svg, &label, names->count, KEYS_MAX);
    return label.at.y;
}

/* Returns the height of what stands above the bars, and draws it unless `svg` is NULL. */
static double lay_out_header(struct svg *svg, const struct chart *chart, struct box box)
{
    struct label label = {{box.x, box.y}, box.width, FONT_HEADING};
    if (*chart->heading) {
        label.at.y += HEADING_BASELINE;
        if (svg)
            label_draw(svg, label, chart->heading);
    }
    label = (struct label){{box.x, label.at.y + 2}, box.width, .classes = "muted"};
    char *explanation = explain(chart);
    label_add_paragraph(svg, &label, explanation, NOTE_LINES_MAX);
    free(explanation);
    if (chart->options->stack)
        label.at.y =
            lay_out_key(svg, &chart->hues.list, (struct box){box.x, label.at.y, box.width});
    return label.at.y + GAP - box.y;
}

static double rows_height(const struct chart *chart, double pitch)
{
    double height = GAP;
    for (size_t i = 0; i < chart->bar_count; i++)
        height += pitch + (chart->bars[i].opens_group ? GROUP_HEIGHT : 0);
    return height;
}

double chart_height(const struct chart *chart, double width, double pitch)
{
    return lay_out_header(NULL, chart, (struct box){.width = width}) + rows_height(chart, pitch) +
           AXIS_HEIGHT;
}

/* Lengths are only fair from zero; dots may use the whole width. */
static struct scale choose_scale(const struct chart *chart)
{
    const bool has_dots = chart->options->shows_distribution;
    struct extent extent = {0};
    for (size_t i = 0; i < chart->bar_count; i++) {
        for (size_t j = 0; j < chart->bars[i].part_count; j++) {
            const struct chart_part *part = &chart->bars[i].parts[j];
            const struct reading *reading = part->reading;
            const double ends[] = {0, part->base + reading->lower_quartile,
                                   part->base + reading->upper_quartile};
            extent_add(&extent, has_dots ? reading->runs : ends,
                       has_dots ? reading->run_count : COUNT_OF(ends));
        }
    }
    if (has_dots)
        return scale_around(&extent, extent_ratio(&extent) > LOG_RATIO ? SCALE_LOG : SCALE_LINEAR);
    struct scale scale = scale_around(&extent, SCALE_LINEAR);
    if (extent.min == 0)
        scale.low = 0;
    if (extent.max > 0 && isfinite(extent.max * HEADROOM))
        scale.high = extent.max * HEADROOM;
    return scale;
}

static const char *bar_label(const struct chart *chart, const struct chart_bar *bar)
{
    return chart->labels.list.items[bar->parts->label];
}

static struct plot place_plot(const struct chart *chart, struct box box)
{
    const struct series *series = first_series(chart);
    struct plot plot = {
        .x = {choose_scale(chart), style_metric_title(series->metric), series->unit}};
    for (size_t i = 0; i < chart->part_count; i++)
        if (!text_equal(chart->parts[i].reading->series->metric, series->metric))
            plot.x.title = text_equal(series->unit, "ns") ? "time" : "value";

    double labels = 0;
    double values = VALUES_WIDTH_MIN;
    for (size_t i = 0; i < chart->bar_count; i++) {
        const struct chart_bar *bar = &chart->bars[i];
        labels = fmax(labels, label_width(FONT_BODY, bar_label(chart, bar)));
        values = fmax(values, label_width(FONT_BODY, number_human(bar->total, series->unit).text));
    }
    plot.x.scale.start = ceil(box.x + fmin(labels + 1, box.width * LABELS_SHARE) + GAP);
    plot.x.scale.end = floor(box.x + box.width - fmin(values, box.width / 4) - GAP);
    plot.y.scale.end = round(box.y);
    plot.y.scale.start = round(box.y + box.height);
    plot.area =
        (struct box){plot.x.scale.start, plot.y.scale.end, plot.x.scale.end - plot.x.scale.start,
                     plot.y.scale.start - plot.y.scale.end};
    return plot;
}

static void open_tip(struct svg *svg, const struct reading *reading)
{
    const char *unit = reading->series->unit;
    struct buffer text = {0};
    buffer_printf(&text, "median %s of %zu %s%s", number_human(reading->median, unit).text,
                  reading->run_count, reading->series->is_summary ? "summary value" : "run",
                  text_plural(reading->run_count));
    if (reading->run_count > 1)
        buffer_printf(&text, "; middle half %s to %s; all %s to %s",
                      number_human(reading->lower_quartile, unit).text,
                      number_human(reading->upper_quartile, unit).text,
                      number_human(reading->runs[0], unit).text,
                      number_human(reading->runs[reading->run_count - 1], unit).text);
    if (reading->series->traits.higher_is_better)
        buffer_add_text(&text, "; higher is better");
    sheet_open_tip(svg, strlist_join(&reading->variables, ", "), buffer_detach(&text));
}

/* The stretch of a row that lies between two values. */
static struct box between(const struct scale *scale, struct box row, double from, double to)
{
    const double left = scale_place(scale, fmin(from, to));
    return (struct box){left, row.y, scale_place(scale, fmax(from, to)) - left, row.height};
}

static void draw_length(struct svg *svg, const struct chart_part *part, const struct scale *scale,
                        struct box row)
{
    char *classes = fill_classes("bar", part->hue);
    svg_rect(svg, classes, between(scale, row, part->base, part->base + part->reading->median));
    free(classes);
}

static void draw_error_bar(struct svg *svg, const struct chart_part *part,
                           const struct scale *scale, struct box row, double y)
{
    const struct reading *reading = part->reading;
    if (reading->run_count < 2)
        return;
    const struct box span = between(scale, row, part->base + reading->lower_quartile,
                                    part->base + reading->upper_quartile);
    const double left = fmax(span.x, scale->start);
    const double right = span.x + span.width;
    const struct point points[] = {{left, y - CAP}, {left, y + CAP},  {left, y},
                                   {right, y},      {right, y - CAP}, {right, y + CAP}};
    struct svg_path path = {svg};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        svg_path_to(&path, points[i]);
    svg_path_end(&path, "error line field");
}

static void draw_runs(struct svg *svg, const struct chart_part *part, const struct scale *scale,
                      struct box row)
{
    const struct reading *reading = part->reading;
    svg_open(svg, "g", palette_hue(part->hue));
    svg_rect(svg, "quartiles fill",
             between(scale, row, reading->lower_quartile, reading->upper_quartile));
    const size_t count = reading->run_count < DOTS_MAX ? reading->run_count : DOTS_MAX;
    for (size_t i = 0; i < count; i++) {
        const size_t rank = i ? i * (reading->run_count - 1) / (count - 1) : 0;
        const double share = fmod(0.5 + (double)i * GOLDEN_RATIO, 1);
        const struct point centre = {scale_place(scale, reading->runs[rank]),
                                     row.y + DOT_RADIUS + share * (row.height - 2 * DOT_RADIUS)};
        svg_circle(svg, "run dots", centre, DOT_RADIUS);
    }
    svg_close(svg);
    const double x = scale_place(scale, reading->median);
    svg_line(svg, "median line field", (struct point){x, row.y - 1},
             (struct point){x, row.y + row.height + 1});
}

static void draw_parts(struct svg *svg, const struct chart *chart, const struct chart_bar *bar,
                       const struct scale *scale, struct box row)
{
    const bool has_dots = chart->options->shows_distribution;
    for (size_t i = 0; i < bar->part_count; i++) {
        open_tip(svg, bar->parts[i].reading);
        /* A bar of no length has a tooltip too. */
        if (bar->part_count == 1)
            svg_rect(svg, "target", row);
        (has_dots ? draw_runs : draw_length)(svg, &bar->parts[i], scale, row);
        svg_close(svg);
    }
    /* Those of neighbouring parts take turns above and below the middle, so as not to merge. */
    const double swing = bar->part_count > 1 ? row.height / 4 : 0;
    for (size_t i = 0; i < bar->part_count && !has_dots; i++)
        draw_error_bar(svg, &bar->parts[i], scale, row,
                       row.y + row.height / 2 + (i % 2 ? swing : -swing));
}

static void draw_row(struct svg *svg, const struct chart *chart, const struct chart_bar *bar,
                     const struct plot *plot, struct box row)
{
    const struct scale *scale = &plot->x.scale;
    const double baseline = row.y + row.height / 2 + TEXT_DROP;
    struct label label = {{scale->start - GAP, baseline},
                          scale->start - GAP - row.x,
                          FONT_BODY,
                          ANCHOR_END,
                          .classes = "label"};
    if (*bar_label(chart, bar))
        label_draw(svg, label, bar_label(chart, bar));
    label.at.x = row.x + row.width;
    label.room = label.at.x - scale->end - GAP / 2.0;
    label.classes = "value";
    label_draw(svg, label, number_human(bar->total, plot->x.unit).text);

    const double height = round(row.height * BAR_SHARE);
    draw_parts(svg, chart, bar, scale,
               (struct box){scale->start, round(row.y + (row.height - height) / 2),
                            plot->area.width, height});
}

/* It covers the grid, so that no line runs through the text. */
static void draw_group_heading(struct svg *svg, const char *text, struct box row)
{
    svg_rect(svg, "stripe", (struct box){row.x, row.y + TEXT_DROP, row.width, GROUP_HEIGHT - 6});
    label_draw(svg,
               (struct label){{row.x + TEXT_DROP, row.y + GROUP_HEIGHT - 7},
                              row.width - GAP,
                              FONT_SMALL_BOLD,
                              .classes = "group"},
               text);
}

void chart_draw(struct svg *svg, const struct chart *chart, struct box box, double pitch)
{
    svg_open(svg, "g", "panel");
    box.y += lay_out_header(svg, chart, box);
    box.height = rows_height(chart, pitch);
    const struct plot plot = place_plot(chart, box);
    plot_draw_axes(svg, &plot);
    const double zero = floor(scale_place(&plot.x.scale, 0)) + 0.5;
    if (!chart->options->shows_distribution)
        svg_line(svg, "axis", (struct point){zero, plot.y.scale.end + TEXT_DROP},
                 (struct point){zero, plot.y.scale.start});

    struct box row = {box.x, box.y + GAP / 2.0, box.width, pitch};
    for (size_t i = 0; i < chart->bar_count; i++) {
        const struct chart_bar *bar = &chart->bars[i];
        if (bar->opens_group) {
            draw_group_heading(svg, chart->groups.list.items[bar->parts->group],
                               (struct box){row.x, row.y - TEXT_DROP / 2.0, row.width});
            row.y += GROUP_HEIGHT;
        }
        draw_row(svg, chart, bar, &plot, row);
        row.y += pitch;
    }
    svg_close(svg);
}
