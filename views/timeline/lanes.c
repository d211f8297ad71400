#include "views/timeline/lanes.h"

#include <math.h>
#include <stdlib.h>

#include "picture/sheet.h"
#include "svg/label.h"
#include "util/number.h"
#include "views/timeline/strips.h"

enum { PITCH_MAX = 26, LANES_HEIGHT_MAX = 448, CRITICAL_PITCH = 26, LABEL_GAP = 8, TEXT_DROP = 4 };

/* Shares of a lane's pitch. */
static const double BAR_SHARE = 0.72;
static const double MARK_SHARE = 0.16;
/* Pixels. */
static const double SLOT_WIDTH_MIN = 0.4;
static const double SLOT_SEAM = 0.7;
static const double MARK_HEIGHT_MIN = 1.2;

double lanes_height(const struct replay *replay)
{
    return CRITICAL_PITCH + fmin((double)replay->lane_count * PITCH_MAX, LANES_HEIGHT_MAX);
}

static struct box bar_of(struct box row)
{
    return (struct box){row.x, row.y, row.width, row.height * BAR_SHARE};
}

static struct box mark_of(struct box row)
{
    return (struct box){row.x, row.y + row.height * BAR_SHARE, row.width,
                        fmax(row.height * MARK_SHARE, MARK_HEIGHT_MIN)};
}

static struct box during(const struct replay *replay, const struct task_slot *slot, struct box box)
{
    const double per_ns = box.width / replay->extent.run.time;
    return (struct box){box.x + slot->start * per_ns, box.y,
                        fmax((slot->end - slot->start) * per_ns, SLOT_WIDTH_MIN), box.height};
}

static void open_slot_tip(struct svg *svg, const struct replay *replay,
                          const struct task_slot *slot)
{
    const struct task_graph *graph = replay->graph;
    const struct task_vertex *vertex = &graph->vertices[slot->vertex];
    const struct task_site *site = &graph->sites[vertex->site];
    struct buffer heading = {0};
    if (vertex->kind != VERTEX_SEGMENT)
        buffer_printf(&heading, "cost of a %s in ", vertex_kind_name(vertex->kind));
    buffer_printf(&heading, "%.200s",
                  task_graph_name(graph, task_graph_procedure(graph, vertex->activation)));
    if (site->line)
        buffer_printf(&heading, " at %.200s:%u", task_graph_name(graph, site->file), site->line);
    sheet_open_tip(svg, buffer_detach(&heading),
                   xformat("%s from %s; activation %u on processor %u%s",
                           number_human(slot->end - slot->start, "ns").text,
                           number_human(slot->start, "ns").text, vertex->activation,
                           slot->processor,
                           replay->path.is_critical[slot->vertex] ? "; on the critical path" : ""));
}

static void draw_slot(struct svg *svg, const struct replay *replay, const struct task_slot *slot,
                      struct box row)
{
    struct box box = during(replay, slot, bar_of(row));
    box.width -= box.width > 4 * SLOT_SEAM ? SLOT_SEAM : 0;
    open_slot_tip(svg, replay, slot);
    svg_rect(svg, use_classes(replay_use(replay, slot->vertex)), box);
    svg_close(svg);
}

static void draw_label(struct svg *svg, const char *text, struct box row, double margin)
{
    const struct label label = {{row.x - LABEL_GAP, row.y + bar_of(row).height / 2 + TEXT_DROP},
                                margin - LABEL_GAP,
                                FONT_SMALL,
                                ANCHOR_END,
                                .classes = "muted"};
    label_draw(svg, label, text);
}

static void draw_critical_lane(struct svg *svg, const struct replay *replay, struct box row)
{
    row.height -= TEXT_DROP;
    svg_open(svg, "g", "path-lane");
    svg_rect(svg, "stripe", bar_of(row));
    for (size_t i = 0; i < replay->slot_count; i++)
        if (replay->path.is_critical[replay->slots[i].vertex])
            draw_slot(svg, replay, &replay->slots[i], row);
    strip_draw_critical(svg, &replay->critical, mark_of(row));
    if (!replay->slots) {
        strip_draw_main_use(svg, &replay->critical, bar_of(row), 1);
        strip_add_tips(svg, replay, &replay->critical, row, "critical path", 1);
    }
    svg_close(svg);
}

static void draw_lane(struct svg *svg, const struct replay *replay, size_t lane, struct box row)
{
    svg_open(svg, "g", "lane");
    svg_rect(svg, "stripe", bar_of(row));
    for (const struct task_slot *slot = replay->slots;
         slot && slot < replay->slots + replay->slot_count; slot++) {
        if (slot->processor != lane)
            continue;
        draw_slot(svg, replay, slot, row);
        if (replay->path.is_critical[slot->vertex])
            svg_rect(svg, "critical fill", during(replay, slot, mark_of(row)));
    }
    if (!replay->slots) {
        const uint32_t count = replay_lane_processors(replay, lane);
        const size_t first = lane * replay->per_lane;
        char *name = count > 1 ? xformat("processors %zu to %zu", first, first + count - 1)
                               : xformat("processor %zu", first);
        strip_draw_main_use(svg, &replay->lanes[lane], bar_of(row), count);
        strip_draw_critical(svg, &replay->lanes[lane], mark_of(row));
        strip_add_tips(svg, replay, &replay->lanes[lane], row, name, count);
        free(name);
    }
    svg_close(svg);
}

void lanes_draw(struct svg *svg, const struct replay *replay, struct box area, double margin)
{
    struct box row = {area.x, area.y, area.width, CRITICAL_PITCH};
    draw_label(svg, "critical", row, margin);
    draw_critical_lane(svg, replay, row);
    row.y += row.height;
    row.height = (area.height - CRITICAL_PITCH) / (double)replay->lane_count;
    size_t every = 1;
    while ((double)every * row.height < label_line_height(FONT_SMALL))
        every *= 2;
    for (size_t lane = 0; lane < replay->lane_count; lane++) {
        if (lane % every == 0)
            draw_label(svg, number_exact((double)(lane * replay->per_lane)).text, row, margin);
        draw_lane(svg, replay, lane, row);
        row.y += row.height;
    }
}
