#include "views/timeline/panel.h"

#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "svg/label.h"
#include "svg/plot.h"
#include "tasks/machine.h"
#include "util/number.h"
#include "util/text.h"
#include "views/timeline/lanes.h"
#include "views/timeline/replay.h"
#include "views/timeline/strips.h"

enum { GAP = 10, SWATCH = 10, KEY_ROW = 18, HEADING_HEIGHT = 22, NOTE_LINES_MAX = 4 };

static const double LOAD_PLOT_SHARE = 0.62;

enum { DOT_RADIUS = 3, RING_RADIUS = 6, TARGET_RADIUS = 9, LABEL_GAP = 5 };

static const double HEADROOM = 1.04;
static const double LOG_HEADROOM = 1.25;

/* A brief burst would otherwise flatten all the rest. */
static const double PEAK_OVER_MEAN = 8;

static void draw_note(struct svg *svg, const struct plot *plot, double y, const char *words,
                      double number)
{
    char *text = xformat("%s %s", words, number_human(number, "count").text);
    label_draw(
        svg,
        (struct label){{plot->area.x + 2 * LABEL_GAP, y}, plot->area.width, .classes = "muted"},
        text);
    free(text);
}

/* Busy processors over time, with room for `least_top` of them. Returns the area of the data. */
static struct box draw_load(struct svg *svg, const struct replay *replay, const struct strip *strip,
                            struct box box, uint32_t least_top)
{
    const struct cell mean = strip_mean(strip, 0, strip->count);
    double peak = 0;
    for (size_t i = 0; i < strip->count; i++)
        peak = fmax(peak, cell_load(&strip->cells[i]));
    const double top = fmax(least_top, fmin(peak, PEAK_OVER_MEAN * cell_load(&mean))) * HEADROOM;
    struct plot plot = {.x = {{.high = strip->time}, "time", "ns"},
                        .y = {{.high = top, .is_whole = true}, "busy", "count"}};
    plot_place(&plot, box);
    svg_open(svg, "g", "load");
    plot_draw_axes(svg, &plot);
    strip_draw_stacked(svg, strip, plot.area, top);
    if (peak > top)
        draw_note(svg, &plot, plot.area.y + 2 * LABEL_GAP, "cut off; it rises to", peak);
    strip_add_tips(svg, replay, strip, plot.area, "processors", 0);
    svg_close(svg);
    return plot.area;
}

static double ideal_speedup(double processors, const void *context)
{
    (void)context;
    return processors;
}

static void draw_run(struct svg *svg, const struct plot *plot, const struct simulated_run *run)
{
    const struct point at = plot_point(plot, run->processors, run->speedup);
    sheet_open_tip(svg, xformat("%u processor%s", run->processors, text_plural(run->processors)),
                   xformat("speed-up %.2f; time %s; utilisation %.3g%%", run->speedup,
                           number_human(run->time, "ns").text, 100 * run->utilisation));
    svg_circle(svg, "target", at, TARGET_RADIUS);
    svg_circle(svg, "run fill", at, DOT_RADIUS);
    svg_close(svg);
}

/* No number of processors gives more than the parallelism. */
static void draw_limits(struct svg *svg, const struct plot *plot, double parallelism)
{
    const struct scale *x = &plot->x.scale;
    plot_draw_curve(svg, plot, &(struct curve){ideal_speedup, NULL, x->low, x->high},
                    "line grey dotted");
    if (parallelism > plot->y.scale.high)
        return;
    const double y = scale_place(&plot->y.scale, parallelism);
    const bool fits_above = y - plot->area.y > label_line_height(FONT_SMALL);
    svg_line(svg, "line grey dashed", (struct point){x->start, y}, (struct point){x->end, y});
    draw_note(svg, plot, fits_above ? y - LABEL_GAP : y + 3 * LABEL_GAP, "parallelism",
              parallelism);
}

static void draw_speedup(struct svg *svg, const struct replay *replay, struct box box)
{
    const struct simulation *curve = &replay->curve;
    const double most = fmax(curve->runs[curve->count - 1].processors, 2) * LOG_HEADROOM;
    double least = 1;
    for (size_t i = 0; i < curve->count; i++)
        least = fmin(least, curve->runs[i].speedup);
    struct plot plot = {
        .x = {{SCALE_LOG, 1 / LOG_HEADROOM, most, .is_whole = true}, "processors", "count"},
        .y = {{SCALE_LOG, least / LOG_HEADROOM, most}, "speed-up", "count"}};
    plot_place(&plot, box);
    svg_open(svg, "g", "speedup");
    plot_draw_axes(svg, &plot);
    draw_limits(svg, &plot, (double)replay->path.work / (double)replay->path.span);
    struct svg_path line = {svg};
    for (size_t i = 0; i < curve->count; i++)
        svg_path_to(&line, plot_point(&plot, curve->runs[i].processors, curve->runs[i].speedup));
    svg_path_end(&line, "line strong");
    svg_circle(svg, "ring",
               plot_point(&plot, replay->extent.run.processors, replay->extent.run.speedup),
               RING_RADIUS);
    for (size_t i = 0; i < curve->count; i++)
        draw_run(svg, &plot, &curve->runs[i]);
    svg_close(svg);
}

/* Like the other functions here, it returns where it ends. */
static double add_heading(struct svg *svg, struct box box, const char *text)
{
    if (svg)
        label_draw(svg,
                   (struct label){{box.x, box.y + HEADING_HEIGHT - 7}, box.width, FONT_HEADING},
                   text);
    return box.y + HEADING_HEIGHT;
}

static void describe_lanes(struct buffer *text, const struct replay *replay)
{
    if (replay->shown < replay->extent.run.processors)
        buffer_printf(text, " Processors from %u on stay idle.", replay->shown);
    if (replay->per_lane > 1)
        buffer_printf(text, " A lane is %u processors.", replay->per_lane);
    else
        buffer_add_text(text, " A lane is a processor.");
    if (!replay->slots)
        buffer_printf(
            text, " Each %s shows the busy share as its height, and the main use as its colour.",
            number_human(replay->all.time / (double)replay->all.count, "ns").text);
}

static double add_figures(struct svg *svg, const struct timeline_panel *panel, struct box box)
{
    const struct replay *replay = &panel->replay;
    const struct simulated_run *run = &replay->extent.run;
    const double work = (double)replay->path.work;
    const double span = (double)replay->path.span;
    struct buffer text = {0};
    buffer_printf(&text, "%s on %u processor%s: %s, speed-up %.2f, utilisation %.3g%%",
                  panel->name ? panel->name : "Simulated", run->processors,
                  text_plural(run->processors), number_human(run->time, "ns").text, run->speedup,
                  100 * run->utilisation);
    const double y = add_heading(svg, box, text.data);
    buffer_resize(&text, 0);
    buffer_printf(&text, "Work %s, span %s, parallelism %s; ", number_human(work, "ns").text,
                  number_human(span, "ns").text, number_human(work / span, "count").text);
    task_costs_describe(&text, replay->curve.costs);
    buffer_add_char(&text, '.');
    describe_lanes(&text, replay);
    struct label label = {{box.x, y - GAP / 2.0}, box.width, .classes = "muted"};
    label_add_paragraph(svg, &label, text.data, NOTE_LINES_MAX);
    buffer_free(&text);
    return label.at.y;
}

static void add_key_entry(struct svg *svg, struct label *label, struct box box, const char *classes,
                          double swatch_height, const char *name)
{
    const double width = SWATCH + GAP / 2.0 + fmin(label_width(label->font, name), label->room);
    if (label->at.x + width > box.x + box.width)
        label->at = (struct point){box.x, label->at.y + KEY_ROW};
    if (svg) {
        struct label beside = *label;
        beside.at.x += SWATCH + GAP / 2.0;
        svg_rect(svg, classes,
                 (struct box){label->at.x, label->at.y + 1 - (SWATCH + swatch_height) / 2, SWATCH,
                              swatch_height});
        label_draw(svg, beside, name);
    }
    label->at.x += width + GAP;
}

static double add_key(struct svg *svg, const struct replay *replay, struct box box)
{
    struct label label = {{box.x, box.y + KEY_ROW}, box.width / 3, .classes = "use"};
    for (size_t use = 0; use < USES; use++) {
        if (replay->use_times[use] == 0)
            continue;
        char *text = xformat("%s (%s)", replay->use_names[use],
                             number_human(replay->use_times[use], "ns").text);
        add_key_entry(svg, &label, box, use_classes(use), SWATCH, text);
        free(text);
    }
    add_key_entry(svg, &label, box, "fill", SWATCH / 3.0, "critical path");
    return label.at.y + GAP;
}

/* The lanes share the time axis of the plot below them. */
static double add_schedule(struct svg *svg, const struct replay *replay, struct box room)
{
    const double lanes = lanes_height(replay) * room.height / PANEL_PLOT_HEIGHT;
    const struct box below = {room.x, room.y + lanes, room.width, room.height * LOAD_PLOT_SHARE};
    if (svg) {
        const struct box area = draw_load(svg, replay, &replay->all, below, replay->shown);
        lanes_draw(svg, replay, (struct box){area.x, room.y, area.width, lanes}, area.x - room.x);
    }
    return below.y + below.height;
}

static double add_scaling(struct svg *svg, const struct replay *replay, struct box room)
{
    struct box left = {room.x, room.y + GAP, room.width / 2 - GAP, room.height};
    struct box right = {room.x + room.width / 2 + GAP, left.y, left.width, room.height};
    left.y = add_heading(svg, left, "Parallelism on unlimited processors");
    right.y = add_heading(svg, right, "Speed-up; the ideal is dotted");
    if (svg) {
        draw_load(svg, replay, &replay->unlimited, left, 1);
        draw_speedup(svg, replay, right);
    }
    return left.y + left.height;
}

double timeline_panel_lay_out(struct svg *svg, const struct timeline_panel *panel, struct box room)
{
    const double top = room.y;
    room.y = add_figures(svg, panel, room);
    room.y = add_key(svg, &panel->replay, room);
    room.y = add_schedule(svg, &panel->replay, room);
    return add_scaling(svg, &panel->replay, room) - top;
}
