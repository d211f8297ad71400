#include "views/timeline/plots.h"

#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "svg/label.h"
#include "util/number.h"
#include "util/text.h"
#include "views/timeline/strips.h"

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

struct box plots_draw_load(struct svg *svg, const struct replay *replay, const struct strip *strip,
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

void plots_draw_speedup(struct svg *svg, const struct replay *replay, struct box box)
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
