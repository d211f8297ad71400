#include "views/scatter/panel.h"

#include <math.h>
#include <stdlib.h>

#include "picture/style.h"
#include "svg/cloud.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "svg/script.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"
#include "views/scatter/misfit.h"

enum {
    HEADING_BASELINE = 14,
    VERDICT_BASELINE = 31,
    HEADER_HEIGHT = 38,
    RESIDUALS_HEIGHT = 160,
    GAP = 4,
    REMARKS_MAX = 3,
    REMARK_LINES_MAX = 3,
    PROBES_MAX = 2000,
};

/* A log scale needs values that span this factor... */
#define LOG_RATIO_MIN 10.0
/* ...and half of them in this share of a linear axis. Five doubling sizes just qualify. */
#define CROWDED_SIZES 0.21
#define CROWDED_VALUES 0.1

/* `x` holds the series' sizes, or what stands in for them. */
static void residuals_init(struct residuals *residuals, const struct series *series,
                           const double *x, const struct legend *legend)
{
    *residuals = (struct residuals){xcalloc(series->count, sizeof(*residuals->x)),
                                    xcalloc(series->count, sizeof(*residuals->y))};
    const double median = series->sizes ? NAN : order_median(series->values, series->count);
    for (size_t i = 0; i < series->count; i++) {
        const double residual =
            series->values[i] - (series->sizes ? legend_expect(legend, x[i]) : median);
        if (!isfinite(residual))
            continue;
        residuals->x[residuals->count] = x[i];
        residuals->y[residuals->count++] = residual;
    }

    struct extent extent = {0};
    extent_add(&extent, residuals->y, residuals->count);
    const double reach = fmax(fabs(extent.min), fabs(extent.max));
    extent_add(&extent, (double[]){-reach, reach}, 2);
    residuals->axis = (struct axis){scale_around(&extent, SCALE_LINEAR), "residual", series->unit};
    residuals->axis.scale.low = -residuals->axis.scale.high;
}

static void residuals_free(struct residuals *residuals)
{
    free(residuals->x);
    free(residuals->y);
    *residuals = (struct residuals){0};
}

static const double *x_values(const struct panel *panel)
{
    return panel->series->sizes ? panel->series->sizes : panel->run_numbers;
}

static enum scale_kind kind_for(enum scale_choice choice, bool suits_log)
{
    const bool is_log = choice == SCALE_CHOICE_AUTO ? suits_log : choice == SCALE_CHOICE_LOG;
    return is_log ? SCALE_LOG : SCALE_LINEAR;
}

static struct scale choose_x_scale(const struct panel *panel, enum scale_choice choice)
{
    const size_t count = panel->series->count;
    struct extent extent = {0};
    extent_add(&extent, x_values(panel), count);
    const bool suits_log = extent_ratio(&extent) >= LOG_RATIO_MIN &&
                           extent_is_crowded(&extent, x_values(panel), count, CROWDED_SIZES);
    return scale_around(&extent, kind_for(choice, suits_log));
}

static struct scale choose_y_scale(const struct panel *panel, enum scale_choice choice)
{
    const struct series *series = panel->series;
    struct extent extent = {0};
    extent_add(&extent, series->values, series->count);
    /* Against log sizes, a linear axis would make linear growth look exponential. */
    const bool suits_log =
        extent_ratio(&extent) >= LOG_RATIO_MIN &&
        (panel->plot.x.scale.kind == SCALE_LOG ||
         extent_is_crowded(&extent, series->values, series->count, CROWDED_VALUES));
    const enum scale_kind kind = kind_for(choice, suits_log);
    /* Growth is judged from zero: otherwise the noise of a constant would fill the plot. */
    if (kind == SCALE_LINEAR && series->sizes)
        extent_add(&extent, &(double){0}, 1);
    return scale_around(&extent, kind);
}

/* Whether the curve is off by a factor of two for many samples, which a log scale lays bare. */
static bool misses_small_values(const struct legend_entry *entry, const struct series *series)
{
    size_t probes = 0;
    size_t misses = 0;
    for (size_t i = 0; i < series->count; i += 1 + series->count / PROBES_MAX) {
        const double size = series->sizes[i];
        const double value = series->values[i];
        if (size < entry->model->from || size > entry->model->to || value <= 0)
            continue;
        const double fitted = model_evaluate(entry->kind, entry->model->coefficients, size);
        probes++;
        misses += fitted < value / 2 || fitted > value * 2;
    }
    return misses * 10 > probes;
}

static void add_notes(struct panel *panel, const struct scatter_options *options)
{
    const struct plot *plot = &panel->plot;
    const struct legend_entry *first = panel->legend.entries;
    if ((options->x_scale == SCALE_CHOICE_LOG && plot->x.scale.kind != SCALE_LOG) ||
        (options->y_scale == SCALE_CHOICE_LOG && plot->y.scale.kind != SCALE_LOG))
        strlist_add(&panel->notes, "no value is positive, so the scale is linear");
    if (options->has_residuals && !panel->residuals.count)
        strlist_add(&panel->notes, "there is no curve to take residuals from");
    strlist_add_list(&panel->notes, &panel->series->growth.notes);
    if (panel->legend.drawn_count && first->guide)
        strlist_add(&panel->notes,
                    "thick curve: the class's robust fit, which outliers do not pull");
    else if (plot->y.scale.kind == SCALE_LOG && panel->legend.drawn_count && first->is_class &&
             misses_small_values(first, panel->series))
        strlist_add(&panel->notes, "the largest values pull the least-squares curve away from the "
                                   "small ones; the class does not rest on that curve");
}

static void add_warnings(struct panel *panel)
{
    char *misfit = misfit_describe(&panel->legend, panel->series);
    if (misfit)
        strlist_take(&panel->warnings, misfit);
    strlist_add_list(&panel->warnings, &panel->series->growth.warnings);
}

void panel_init(struct panel *panel, const char *owner, const struct series *series,
                const struct scatter_options *options)
{
    *panel = (struct panel){series, xformat("%s · %s", owner, series->metric)};
    if (series->sizes) {
        legend_init(&panel->legend, &series->growth, &options->models);
    } else {
        panel->run_numbers = xcalloc(series->count, sizeof(*panel->run_numbers));
        for (size_t i = 0; i < series->count; i++)
            panel->run_numbers[i] = (double)(i + 1);
    }
    panel->plot.x = (struct axis){choose_x_scale(panel, options->x_scale),
                                  series->sizes ? "size n" : "run", "count"};
    panel->plot.y = (struct axis){choose_y_scale(panel, options->y_scale),
                                  style_metric_title(series->metric), series->unit};
    if (options->has_residuals)
        residuals_init(&panel->residuals, series, x_values(panel), &panel->legend);
    add_warnings(panel);
    add_notes(panel, options);
}

void panel_free(struct panel *panel)
{
    free(panel->heading);
    free(panel->run_numbers);
    residuals_free(&panel->residuals);
    legend_free(&panel->legend);
    strlist_free(&panel->warnings);
    strlist_free(&panel->notes);
}

/* Moves the label down by the lines that the remarks take, and draws them unless `svg` is NULL. */
static void add_remarks(struct svg *svg, struct label *label, const struct strlist *remarks)
{
    for (size_t i = 0; i < remarks->count && i < REMARKS_MAX; i++)
        label_add_paragraph(svg, label, remarks->items[i], REMARK_LINES_MAX);
    label_add_rest(svg, label, remarks->count, REMARKS_MAX);
}

/* Returns the height of what stands under the plot, and draws it unless `svg` is NULL. */
static double lay_out_footer(struct svg *svg, const struct panel *panel, struct point corner,
                             const struct panel_room *room)
{
    struct box box = {corner.x, corner.y + GAP, room->width};
    box.height = legend_add_table(svg, &panel->legend, &panel->plot, box, room->is_brief);
    struct label label = {{box.x, box.y + box.height}, box.width, .classes = "warning"};
    add_remarks(svg, &label, &panel->warnings);
    label.classes = "muted";
    if (!room->is_brief)
        add_remarks(svg, &label, &panel->notes);
    return label.at.y - corner.y;
}

static double plots_height(const struct panel *panel, const struct panel_room *room)
{
    return room->plot_height + (panel->residuals.count ? RESIDUALS_HEIGHT : 0);
}

double panel_height(const struct panel *panel, const struct panel_room *room)
{
    return HEADER_HEIGHT + plots_height(panel, room) +
           lay_out_footer(NULL, panel, (struct point){0}, room);
}

static void add_verdict(struct buffer *out, const struct series *series, double median)
{
    const struct growth *growth = &series->growth;
    if (!series->sizes)
        buffer_printf(out, "median %s", number_human(median, series->unit).text);
    else if (text_equal(growth->class_name, "power") && isfinite(growth->exponent))
        buffer_printf(out, "O(n^%.3g), power", growth->exponent);
    else if (*growth->class_name)
        buffer_printf(out, "%s, %s", model_class_label(growth->class_name), growth->class_name);
    else
        buffer_add_text(out, growth->model_count ? "class unknown" : "no models fitted");
    if (series->sizes && *growth->runner_up)
        buffer_printf(out, "; runner-up %s", model_class_label(growth->runner_up));
    if (series->traits.higher_is_better)
        buffer_add_text(out, "; higher is better");
}

static void draw_header(struct svg *svg, const struct panel *panel, struct box box,
                        const struct cloud *cloud, double median)
{
    label_draw(svg, (struct label){{box.x, box.y + HEADING_BASELINE}, box.width, FONT_HEADING},
               panel->heading);

    struct buffer verdict = {0};
    add_verdict(&verdict, panel->series, median);
    struct label label = {{box.x, box.y + VERDICT_BASELINE}, box.width, FONT_BODY};
    label_draw(svg, label, buffer_text(&verdict));

    char *tally =
        xformat("%zu %s%s%s", cloud->count, panel->series->is_summary ? "summary value" : "sample",
                text_plural(cloud->count), cloud_is_shaded(cloud) ? ", as density" : "");
    label =
        (struct label){{box.x + box.width, label.at.y}, .anchor = ANCHOR_END, .classes = "muted"};
    if (label_width(FONT_BODY, buffer_text(&verdict)) + label_width(FONT_SMALL, tally) < box.width)
        label_draw(svg, label, tally);
    free(tally);
    buffer_free(&verdict);
}

/* A plot as it stands in the picture. */
struct pane {
    struct box box;
    struct plot plot;
    struct cloud cloud;
    const struct legend *legend; /* or NULL for a level line instead */
    const char *level_name;
    double level;
};

static void draw_level(struct svg *svg, const struct pane *pane, const char *classes)
{
    const struct plot *plot = &pane->plot;
    const double y = scale_place(&plot->y.scale, pane->level);
    svg_line(svg, classes, (struct point){plot->x.scale.start, y},
             (struct point){plot->x.scale.end, y});
}

static void write_pane(struct svg *svg, const struct pane *pane, const char *level_classes)
{
    struct buffer text = {0};
    struct json json = {.out = &text};
    json_open_object(&json, NULL);
    plot_write_axis(&json, "x", &pane->plot.x, pane->cloud.x, pane->cloud.count);
    plot_write_axis(&json, "y", &pane->plot.y, pane->cloud.y, pane->cloud.count);
    cloud_write(&json, "cloud", &pane->cloud);
    json_text(&json, "hue", palette_hue(0));
    if (pane->legend) {
        legend_write_curves(&json, pane->legend);
    } else {
        json_open_object(&json, "level");
        json_text(&json, "name", pane->level_name);
        json_text(&json, "classes", level_classes);
        json_number(&json, "value", pane->level);
        json_close_object(&json);
    }
    json_close_object(&json);
    svg_data(svg, buffer_text(&text));
    buffer_free(&text);
}

static void draw_pane(struct svg *svg, const struct pane *pane)
{
    char *level_classes = xformat("%s line strong %s", pane->level_name, palette_hue(1));
    svg_open(svg, "g", "pane");
    svg_open_region(svg, "plot", pane->box);
    plot_draw_axes(svg, &pane->plot);
    cloud_draw(svg, &pane->plot, &pane->cloud, palette_hue(0));
    if (pane->legend)
        legend_draw_curves(svg, pane->legend, &pane->plot);
    else
        draw_level(svg, pane, level_classes);
    svg_close(svg);
    write_pane(svg, pane, level_classes);
    svg_close(svg);
    free(level_classes);
}

/* Puts the residuals under `above`, which may give way so that the two share their x axis. */
static struct pane place_residuals(const struct residuals *residuals, struct pane *above)
{
    struct pane pane = {above->box,
                        {above->plot.x, residuals->axis},
                        {residuals->x, residuals->y, residuals->count, above->cloud.byte_budget},
                        .level_name = "fit"};
    pane.box.y += pane.box.height;
    pane.box.height = RESIDUALS_HEIGHT;
    plot_place(&pane.plot, pane.box);
    const double left = fmax(pane.plot.area.x, above->plot.area.x);
    struct plot *const plots[] = {&pane.plot, &above->plot};
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        plots[i]->x.scale.start = plots[i]->area.x = left;
        plots[i]->area.width = plots[i]->x.scale.end - left;
    }
    return pane;
}

void panel_draw(struct svg *svg, const struct panel *panel, struct point corner,
                const struct panel_room *room)
{
    const struct series *series = panel->series;
    const size_t pane_count = panel->residuals.count ? 2 : 1;
    struct pane panes[2] = {{
        .box = {corner.x, corner.y + HEADER_HEIGHT, room->width, room->plot_height},
        .plot = panel->plot,
        .cloud = {x_values(panel), series->values, series->count, room->cloud_bytes / pane_count},
        .legend = series->sizes ? &panel->legend : NULL,
        .level_name = "median",
        .level = series->sizes ? NAN : order_median(series->values, series->count),
    }};
    plot_place(&panes->plot, panes->box);
    if (panel->residuals.count)
        panes[1] = place_residuals(&panel->residuals, panes);

    svg_open(svg, "g", "panel");
    draw_header(svg, panel, (struct box){corner.x, corner.y, room->width}, &panes->cloud,
                panes->level);
    for (size_t i = 0; i < pane_count; i++)
        draw_pane(svg, &panes[i]);
    lay_out_footer(svg, panel, (struct point){corner.x, panes->box.y + plots_height(panel, room)},
                   room);
    svg_close(svg);
}
