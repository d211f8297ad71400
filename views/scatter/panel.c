#include "views/scatter/panel.h"

#include <math.h>
#include <stdlib.h>

#include "svg/cloud.h"
#include "svg/label.h"
#include "svg/palette.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"

enum {
    HEADING_BASELINE = 14,
    VERDICT_BASELINE = 31,
    HEADER_HEIGHT = 38,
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

static char *describe_metric(const struct series *series)
{
    static const char *const titles[][2] = {
        {"wall", "wall time"},     {"cpu", "CPU time"}, {"user", "user time"},
        {"system", "system time"}, {"rss", "peak RSS"}, {"peak", "peak memory"},
    };
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (text_equal(series->metric, titles[i][0]))
            return xstrdup(titles[i][1]);
    return xstrdup(series->metric);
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
    strlist_add_list(&panel->notes, &panel->series->growth.notes);
    if (panel->legend.drawn_count && first->shows_guide)
        strlist_add(&panel->notes, "in bold: the class's robust fit, which outliers do not pull");
    else if (plot->y.scale.kind == SCALE_LOG && panel->legend.drawn_count && first->is_class &&
             misses_small_values(first, panel->series))
        strlist_add(&panel->notes, "the largest values pull the least-squares curve away from the "
                                   "small ones; the class does not rest on that curve");
}

void panel_init(struct panel *panel, const char *owner, const struct series *series,
                const struct scatter_options *options)
{
    *panel =
        (struct panel){series, xformat("%s · %s", owner, series->metric), describe_metric(series)};
    if (series->sizes) {
        legend_init(&panel->legend, &series->growth, &options->models);
    } else {
        panel->run_numbers = xcalloc(series->count, sizeof(*panel->run_numbers));
        for (size_t i = 0; i < series->count; i++)
            panel->run_numbers[i] = (double)(i + 1);
    }
    panel->plot.x = (struct axis){choose_x_scale(panel, options->x_scale),
                                  series->sizes ? "size n" : "run", "count"};
    panel->plot.y =
        (struct axis){choose_y_scale(panel, options->y_scale), panel->y_title, series->unit};
    add_notes(panel, options);
}

void panel_free(struct panel *panel)
{
    free(panel->heading);
    free(panel->y_title);
    free(panel->run_numbers);
    legend_free(&panel->legend);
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
    add_remarks(svg, &label, &panel->series->growth.warnings);
    label.classes = "muted";
    if (!room->is_brief)
        add_remarks(svg, &label, &panel->notes);
    return label.at.y - corner.y;
}

double panel_height(const struct panel *panel, const struct panel_room *room)
{
    return HEADER_HEIGHT + room->plot_height + lay_out_footer(NULL, panel, (struct point){0}, room);
}

static void add_verdict(struct buffer *out, const struct series *series, double median)
{
    const struct growth *growth = &series->growth;
    if (!series->sizes)
        buffer_printf(out, "median %s", number_human(median, series->unit).text);
    else if (*growth->class_name)
        buffer_printf(out, "%s, %s", model_class_label(growth->class_name), growth->class_name);
    else
        buffer_add_text(out, growth->model_count ? "class unknown" : "no models fitted");
    if (series->sizes && *growth->runner_up)
        buffer_printf(out, "; runner-up %s", model_class_label(growth->runner_up));
    if (series->higher_is_better)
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

static void draw_median(struct svg *svg, const struct plot *plot, double median)
{
    const double y = scale_place(&plot->y.scale, median);
    char *classes = xformat("median line strong %s", palette_hue(1));
    svg_line(svg, classes, (struct point){plot->x.scale.start, y},
             (struct point){plot->x.scale.end, y});
    free(classes);
}

void panel_draw(struct svg *svg, const struct panel *panel, struct point corner,
                const struct panel_room *room)
{
    const struct series *series = panel->series;
    const struct cloud cloud = {x_values(panel), series->values, series->count, room->cloud_bytes};
    const double median = series->sizes ? NAN : order_median(series->values, series->count);
    const struct box plot_box = {corner.x, corner.y + HEADER_HEIGHT, room->width,
                                 room->plot_height};
    struct plot plot = panel->plot;
    plot_place(&plot, plot_box);

    svg_open(svg, "g", "panel");
    draw_header(svg, panel, (struct box){corner.x, corner.y, room->width}, &cloud, median);
    plot_draw_axes(svg, &plot);
    cloud_draw(svg, &plot, &cloud, palette_hue(0));
    if (series->sizes)
        legend_draw_curves(svg, &panel->legend, &plot);
    else
        draw_median(svg, &plot, median);
    lay_out_footer(svg, panel, (struct point){corner.x, plot_box.y + plot_box.height}, room);
    svg_close(svg);
}
