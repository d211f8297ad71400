/* Series with sizes: a legend, a line of medians for each, and the crossings. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "svg/cloud.h"
#include "svg/palette.h"
#include "svg/placer.h"
#include "util/number.h"
#include "views/absolute/canvas.h"

enum {
    ROW_HEIGHT = 18,
    BASELINE = 13,
    SWATCH_WIDTH = 36,
    ENTRY_GAP = 16,
    LEGEND_GAP = 6,
    RING_RADIUS = 6,
    CLOUDS_MAX = 8, /* the samples of more series would hide the lines */
};

struct legend {
    size_t columns;
    double column_width, height;
};

static struct legend plan_legend(const struct series_group *group, double width)
{
    double widest = 0;
    for (size_t i = 0; i < group->count; i++)
        widest = fmax(widest, label_width(FONT_BODY, group->items[i].label));
    const double column_width = fmin(ceil(widest) + SWATCH_WIDTH + ENTRY_GAP,
                                     floor(width / fmin(ceil((double)group->count / 8), 3)));
    const double columns = floor(width / column_width);
    return (struct legend){(size_t)columns, column_width,
                           ceil((double)group->count / columns) * ROW_HEIGHT + LEGEND_GAP};
}

static double list_height(const struct crossings *crossings)
{
    return (double)(crossings->count + (crossings->found_count > crossings->count)) * ROW_HEIGHT;
}

double lines_trim(const struct canvas *canvas, double width)
{
    return plan_legend(canvas->group, width).height + list_height(&canvas->crossings);
}

static void end_line(struct svg_path *path, size_t index)
{
    char classes[48];
    snprintf(classes, sizeof(classes), "line strong %s", palette_dash(index));
    svg_path_end(path, classes);
}

static void draw_legend(struct svg *svg, const struct series_group *group, struct legend legend,
                        struct box box)
{
    for (size_t i = 0; i < group->count; i++) {
        const size_t row = i / legend.columns;
        const struct box entry = {box.x + (double)(i % legend.columns) * legend.column_width,
                                  box.y + (double)row * ROW_HEIGHT, legend.column_width - ENTRY_GAP,
                                  ROW_HEIGHT};
        const double middle = entry.y + entry.height / 2;
        sheet_open_series(svg, i, "switch");
        svg_rect(svg, "target", entry);
        struct svg_path swatch = {svg};
        svg_path_to(&swatch, (struct point){entry.x, middle});
        svg_path_to(&swatch, (struct point){entry.x + SWATCH_WIDTH - 7, middle});
        end_line(&swatch, i);
        label_draw(svg,
                   (struct label){{entry.x + SWATCH_WIDTH, entry.y + BASELINE},
                                  entry.width - SWATCH_WIDTH,
                                  FONT_BODY},
                   group->items[i].label);
        svg_close(svg);
    }
}

static void draw_spread(struct svg *svg, const struct canvas *canvas, const struct plot *plot,
                        const struct group_member *member)
{
    const struct levels *levels = &member->levels;
    const struct series *series = member->series;
    struct svg_path band = {svg};
    for (size_t i = 0; i < levels->count; i++)
        svg_path_to(&band, plot_point(plot, levels->items[i].size, levels->items[i].high));
    for (size_t i = levels->count; i-- > 0;)
        svg_path_to(&band, plot_point(plot, levels->items[i].size, levels->items[i].low));
    svg_path_end(&band, "spread");
    if (canvas->group->count <= CLOUDS_MAX && series->count > levels->count)
        cloud_draw(svg, plot,
                   &(struct cloud){series->sizes, series->values, series->count,
                                   canvas->cloud_bytes / canvas->group->count},
                   "samples");
}

static void draw_line(struct svg *svg, const struct plot *plot, const struct group_member *member,
                      size_t index, struct placer *placer)
{
    const struct levels *levels = &member->levels;
    struct svg_path line = {svg};
    struct point previous = {0};
    for (size_t i = 0; i < levels->count; i++) {
        const struct point at = plot_point(plot, levels->items[i].size, levels->items[i].median);
        svg_path_to(&line, at);
        placer_reserve_line(placer, i ? previous : at, at);
        previous = at;
    }
    end_line(&line, index);
    for (size_t i = 0; i < levels->count; i++) {
        const struct level *level = &levels->items[i];
        canvas_draw_level(svg, member, level, plot_point(plot, level->size, level->median));
    }
}

/* A crossing lies between measured sizes, so it gets no more digits than it deserves. */
static char *name_size(const struct crossing *crossing, const struct plot *plot)
{
    const bool is_whole = plot->x.scale.is_whole && crossing->size >= 10;
    return xformat("≈ %s",
                   number_human(is_whole ? round(crossing->size) : crossing->size, "count").text);
}

static char *tell_crossing(const struct crossing *crossing, const struct series_group *group,
                           double room)
{
    char *before = label_shorten(FONT_BODY, group->items[crossing->before].label, room);
    char *after = label_shorten(FONT_BODY, group->items[crossing->after].label, room);
    char *text =
        xformat("%s is %s before, %s after", before, member_better_word(group->items), after);
    free(after);
    free(before);
    return text;
}

/* Its ring in the plot, and its line in the list. */
static void draw_crossing(struct svg *svg, const struct series_group *group,
                          const struct plot *plot, const struct crossing *crossing,
                          struct placer *placer, struct label row)
{
    const struct point at = plot_point(plot, crossing->size, crossing->value);
    char *size = name_size(crossing, plot);
    char *story = tell_crossing(crossing, group, (row.room - 230) / 2);
    char *line = xformat("size %s: %s", size, story);
    svg_open(svg, "g", "crossing grey");
    svg_numbers(svg, "data-series", "# #",
                (double[]){(double)crossing->before, (double)crossing->after});
    sheet_open_tip(svg, story,
                   xformat("they cross at size %s; %s", size,
                           number_human(crossing->value, plot->y.unit).text));
    svg_circle(svg, "target", at, RING_RADIUS);
    svg_circle(svg, "ring", at, RING_RADIUS);
    svg_close(svg);
    placer_draw(svg, placer, at, FONT_SMALL_BOLD, size);
    svg_circle(svg, "ring", (struct point){row.at.x - 11, row.at.y - 4}, 4);
    label_draw(svg, row, line);
    svg_close(svg);
    free(line);
    free(size);
}

static void draw_crossings(struct svg *svg, const struct canvas *canvas, const struct plot *plot,
                           struct placer *placer, struct box list)
{
    const struct crossings *crossings = &canvas->crossings;
    struct label row = {{list.x + ENTRY_GAP, list.y}, list.width - ENTRY_GAP, FONT_BODY};
    for (size_t i = 0; i < crossings->count; i++)
        placer_reserve_dot(
            placer, plot_point(plot, crossings->items[i].size, crossings->items[i].value), 5);
    for (size_t i = 0; i < crossings->count; i++) {
        row.at.y += ROW_HEIGHT;
        draw_crossing(svg, canvas->group, plot, &crossings->items[i], placer, row);
    }
    label_add_rest(svg, &row, crossings->found_count, CROSSINGS_MAX);
}

void lines_draw(struct svg *svg, const struct canvas *canvas, struct box box)
{
    const struct series_group *group = canvas->group;
    const struct legend legend = plan_legend(group, box.width);
    const double height = box.height - lines_trim(canvas, box.width);
    struct plot plot = canvas->plot;
    plot_place(&plot, (struct box){box.x, box.y + legend.height, box.width, height});
    struct placer placer = {plot.area};
    draw_legend(svg, group, legend, box);
    plot_draw_axes(svg, &plot);
    for (size_t i = 0; i < group->count; i++) {
        sheet_open_series(svg, i, "scattered");
        draw_spread(svg, canvas, &plot, &group->items[i]);
        svg_close(svg);
    }
    for (size_t i = 0; i < group->count; i++) {
        sheet_open_series(svg, i, "medians");
        draw_line(svg, &plot, &group->items[i], i, &placer);
        svg_close(svg);
    }
    draw_crossings(svg, canvas, &plot, &placer,
                   (struct box){box.x, box.y + legend.height + height, box.width});
    placer_free(&placer);
}
