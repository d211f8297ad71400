#include "views/timeline/panel.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "tasks/machine.h"
#include "util/number.h"
#include "util/text.h"
#include "views/timeline/lanes.h"
#include "views/timeline/plots.h"
#include "views/timeline/strips.h"

enum { GAP = 10, SWATCH = 10, KEY_ROW = 18, HEADING_HEIGHT = 22, NOTE_LINES_MAX = 4 };

static const double LOAD_PLOT_SHARE = 0.62;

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
        const struct box area = plots_draw_load(svg, replay, &replay->all, below, replay->shown);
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
        plots_draw_load(svg, replay, &replay->unlimited, left, 1);
        plots_draw_speedup(svg, replay, right);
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
