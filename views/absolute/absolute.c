/* The absolute view: all the series of a metric on one canvas. */
#include "picture/sheet.h"
#include "picture/style.h"
#include "svg/cloud.h"
#include "views/absolute/canvas.h"

enum { WIDTH = 900, PLOT_HEIGHT = 440, CANVAS_GAP = 24, LOG_RATIO = 30 };

/* Rows need little of the height that a plot gets. */
#define ROWS_SHARE 0.1

#define KEY                                                                                     \
    "Large dots are medians, and faint ones are samples. A band covers the middle half of the " \
    "samples."

struct canvases {
    struct canvas items[SERIES_GROUPS_MAX];
    size_t count;
};

/* Whether a linear axis would squeeze half of a series' sizes into its first fifth. */
static bool has_crowded_sizes(const struct series_group *group, const struct extent *sizes)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct levels *levels = &group->items[i].levels;
        if (levels->items[(levels->count - 1) / 2].size < sizes->max / 5)
            return true;
    }
    return false;
}

static void prepare(struct canvas *canvas, struct series_group *group, size_t canvas_count)
{
    const struct series *first = group->items->series;
    struct extent sizes = {0};
    struct extent values = {0};
    struct extent medians = {0};
    for (size_t i = 0; i < group->count; i++) {
        const struct series *series = group->items[i].series;
        struct levels *levels = &group->items[i].levels;
        levels_thin(levels);
        extent_add(&sizes, series->sizes, series->sizes ? series->count : 0);
        extent_add(&values, series->values, series->count);
        for (size_t j = 0; j < levels->count; j++)
            extent_add(&medians, &levels->items[j].median, 1);
    }
    const bool is_log_x = extent_ratio(&sizes) >= LOG_RATIO && has_crowded_sizes(group, &sizes);
    const bool is_log_y = extent_ratio(is_log_x || !first->sizes ? &medians : &values) >= LOG_RATIO;
    if (!is_log_y)
        extent_add(&values, &(double){0}, 1);
    *canvas = (struct canvas){group, .cloud_bytes = CLOUD_PICTURE_BYTES / canvas_count};
    canvas->plot.y = (struct axis){scale_around(&values, is_log_y ? SCALE_LOG : SCALE_LINEAR),
                                   style_metric_title(first->metric), first->unit};
    if (!first->sizes)
        return;
    canvas->plot.x =
        (struct axis){scale_around(&sizes, is_log_x ? SCALE_LOG : SCALE_LINEAR), "size n", "count"};
    crossings_find(&canvas->crossings, group, &canvas->plot);
}

static double height_of(const struct canvas *canvas, struct box room)
{
    return canvas->plot.x.title ? lines_trim(canvas, room.width) + room.height
                                : rows_height(canvas) + ROWS_SHARE * room.height;
}

static double lay_out(struct svg *svg, const void *content, struct box room)
{
    const struct canvases *canvases = content;
    double height = 0;
    for (size_t i = 0; i < canvases->count; i++) {
        const struct canvas *canvas = &canvases->items[i];
        const struct box box = {room.x, room.y + height, room.width, height_of(canvas, room)};
        if (svg) {
            svg_open(svg, "g", "canvas");
            (canvas->plot.x.title ? lines_draw : rows_draw)(svg, canvas, box);
            svg_close(svg);
        }
        height += box.height + CANVAS_GAP;
    }
    return height - CANVAS_GAP;
}

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    (void)options;
    struct series_groups groups;
    int result = series_groups_gather(&groups, input);
    if (!result) {
        struct canvases canvases = {.count = groups.count};
        for (size_t i = 0; i < groups.count; i++)
            prepare(&canvases.items[i], &groups.items[i], groups.count);
        result = sheet_draw(
            out, input,
            &(struct sheet){&groups.caption, WIDTH, PLOT_HEIGHT, lay_out, &canvases, KEY});
    }
    series_groups_free(&groups);
    return result;
}

const struct view absolute_view = {
    .about = {.name = "absolute",
              .summary = "all series on one canvas, with the sizes where they cross",
              .description =
                  "Draws each series' samples and its line of medians, and marks the sizes where\n"
                  "one overtakes another. Series without sizes stand in rows. Only the first\n"
                  "metric is drawn, unless --metric names others.\n"
                  "\n"
                  "In a browser, hover for figures, and click the legend to hide a series."},
    .extension = "svg",
    .needs = "samples",
    .fits = profile_has_samples,
    .draw = draw,
};
