#include "views/timeline/strips.h"

#include <math.h>

#include "picture/sheet.h"
#include "util/number.h"

/* A lane has few heights, so that the columns of a steady load merge. */
enum { LANE_LEVELS = 4, COLUMNS_PER_TIP = 24 };

/* Less than this is the rounding of a slot that ends on a column's edge. */
static const double LOAD_LEAST = 1e-9;

const char *use_classes(size_t use)
{
    static const char *const classes[USES] = {"fill blue",   "fill orange",   "fill green",
                                              "fill purple", "fill sky",      "fill olive",
                                              "fill grey",   "fill vermilion"};
    return classes[use];
}

/* Columns that stand on the floor of the box, with heights from 0 to 1, as one shape. */
static void draw_skyline(struct svg *svg, const char *classes, struct box box,
                         const double *heights, size_t count)
{
    struct svg_path path = {svg};
    double before = 0;
    for (size_t i = 0; i <= count; i++) {
        const double height = i < count ? heights[i] : 0;
        const double x = box.x + box.width * (double)i / (double)count;
        if (height == before)
            continue;
        svg_path_to(&path, (struct point){x, box.y + box.height * (1 - before)});
        svg_path_to(&path, (struct point){x, box.y + box.height * (1 - height)});
        before = height;
    }
    svg_path_end(&path, classes);
}

static size_t main_use(const struct cell *cell)
{
    size_t most = 0;
    for (size_t use = 1; use < USES; use++)
        most = cell->load[use] > cell->load[most] ? use : most;
    return most;
}

void strip_draw_main_use(struct svg *svg, const struct strip *strip, struct box box, double full)
{
    double heights[COLUMNS_MAX];
    for (size_t use = 0; use < USES; use++) {
        for (size_t i = 0; i < strip->count; i++) {
            const double load = cell_load(&strip->cells[i]);
            const bool is_drawn = load > LOAD_LEAST && main_use(&strip->cells[i]) == use;
            heights[i] = is_drawn ? fmax(round(load / full * LANE_LEVELS), 0.5) / LANE_LEVELS : 0;
        }
        draw_skyline(svg, use_classes(use), box, heights, strip->count);
    }
}

/* Each use is painted over the taller shape of those after it. */
void strip_draw_stacked(struct svg *svg, const struct strip *strip, struct box box, double full)
{
    const struct cell mean = strip_mean(strip, 0, strip->count);
    const double steps = ceil(2 * box.height);
    double heights[COLUMNS_MAX];
    for (size_t top = USES; top-- > 0;) {
        if (mean.load[top] == 0)
            continue;
        for (size_t i = 0; i < strip->count; i++) {
            double load = 0;
            for (size_t use = 0; use <= top; use++)
                load += strip->cells[i].load[use];
            heights[i] = round(fmin(load / full, 1) * steps) / steps;
        }
        draw_skyline(svg, use_classes(top), box, heights, strip->count);
    }
}

void strip_draw_critical(struct svg *svg, const struct strip *strip, struct box box)
{
    double heights[COLUMNS_MAX];
    for (size_t i = 0; i < strip->count; i++)
        heights[i] = strip->cells[i].critical > LOAD_LEAST;
    draw_skyline(svg, "critical fill", box, heights, strip->count);
}

static char *describe(const struct replay *replay, const struct cell *cell, uint32_t processors)
{
    const double load = cell_load(cell);
    struct buffer text = {0};
    if (processors)
        buffer_printf(&text, "%.3g%% busy", 100 * load / processors);
    else
        buffer_printf(&text, "%s busy on average", number_human(load, "count").text);
    for (size_t use = 0; use < USES; use++)
        if (cell->load[use] > LOAD_LEAST)
            buffer_printf(&text, "; %.3g%% %.60s", 100 * cell->load[use] / load,
                          replay->use_names[use]);
    if (cell->critical > LOAD_LEAST)
        buffer_printf(&text, "; %.3g%% on the critical path", 100 * cell->critical / load);
    return buffer_detach(&text);
}

void strip_add_tips(struct svg *svg, const struct replay *replay, const struct strip *strip,
                    struct box box, const char *name, uint32_t processors)
{
    const size_t columns = processors ? COLUMNS_PER_TIP : COLUMNS_PER_TIP / 4;
    const size_t count = strip->count / columns;
    const double step = strip->time / (double)count;
    box.width /= (double)count;
    for (size_t i = 0; i < count; i++) {
        const struct cell mean = strip_mean(strip, i * columns, columns);
        if (cell_load(&mean) <= LOAD_LEAST)
            continue;
        sheet_open_tip(svg,
                       xformat("%s, %s to %s", name, number_human(step * (double)i, "ns").text,
                               number_human(step * (double)(i + 1), "ns").text),
                       describe(replay, &mean, processors));
        svg_rect(svg, "stretch target",
                 (struct box){box.x + box.width * (double)i, box.y, box.width, box.height});
        svg_close(svg);
    }
}
