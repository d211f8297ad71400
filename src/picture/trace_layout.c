#include "picture/trace_layout.h"

#include <math.h>
#include <stdlib.h>

#include "svg/label.h"
#include "tasks/words.h"

enum {
    PADDING = 8,
    INDENT = 16,
    FIRST_LINE = 32,
    GAP = 5,
    MARK_WIDTH = 10,
    SEGMENT_LEAST = 6,
    SEGMENT_MOST = 110,
    NAME_ROOM = 220,
    LINE_WIDTH = 560,
    PRELUDE_WIDTH = 240,
    STRETCHES_PER_LINE = 3,
    STRETCH_GAP = 12,
    OPENINGS_MAX = 1500,
};

static uint64_t longest_segment(const struct outline *outline)
{
    uint64_t longest = 1;
    for (uint32_t vertex = outline->parts->first; vertex <= outline->parts->last; vertex++) {
        const struct task_vertex *at = &outline->graph->vertices[vertex];
        longest = at->kind == VERTEX_SEGMENT && at->value > longest ? at->value : longest;
    }
    return longest;
}

static uint32_t find_step(const struct outline *outline, const struct outline_part *part,
                          uint32_t vertex)
{
    for (uint32_t i = part->first_step; i < part->first_step + part->step_count; i++)
        if (outline->steps[i].vertex == vertex)
            return i;
    return TASK_NONE;
}

/* A line ends only where nothing that it started is still running. */
static void prepare_steps(struct trace_layout *layout, const struct outline_part *part,
                          double longest)
{
    const struct outline *outline = layout->outline;
    const struct task_graph *graph = outline->graph;
    uint32_t last_join = 0;
    uint32_t forks_left = part->own_forks;
    double length = 0;
    for (uint32_t i = part->first_step; i < part->first_step + part->step_count; i++) {
        struct step_place *step = &layout->steps[i];
        const uint32_t vertex = outline->steps[i].vertex;
        *step = (struct step_place){.join = TASK_NONE, .starts_line = true};
        if (vertex == TASK_NONE)
            continue;
        const struct task_vertex *at = &graph->vertices[vertex];
        step->width =
            at->kind == VERTEX_SEGMENT
                ? fmax(SEGMENT_LEAST, round(SEGMENT_MOST * sqrt((double)at->value / longest)))
                : MARK_WIDTH;
        const bool is_full = length > (at->kind == VERTEX_FORK ? PRELUDE_WIDTH : LINE_WIDTH);
        const bool wants_line = last_join ? forks_left > 0 : part->own_forks && is_full;
        step->starts_line = i == part->first_step || (last_join < i && wants_line);
        if (step->starts_line) {
            last_join = 0;
            length = 0;
        }
        length += step->width + GAP;
        if (at->kind == VERTEX_FORK) {
            step->join = find_step(outline, part, graph->activations[at->value].join);
            last_join = step->join > last_join ? step->join : last_join;
            forks_left--;
        }
    }
}

static void prepare_part(struct trace_layout *layout, uint32_t number)
{
    const struct outline_part *part = &layout->outline->parts[number];
    struct part_place *place = &layout->parts[number];
    char *name = task_words_part(layout->outline, number);
    place->name = label_shorten(FONT_SMALL_BOLD, name, NAME_ROOM);
    free(name);
    place->note = task_words_part_figures(part);
    place->name_width = ceil(label_width(FONT_SMALL_BOLD, place->name));
    place->label_width = TRACE_LABEL_X + place->name_width + TRACE_NOTE_GAP +
                         ceil(label_width(FONT_SMALL, place->note)) + PADDING;
    place->is_flat = !part->own_forks && part->own_vertices <= OUTLINE_STEPS_MAX;
}

/* Closed stretches share lines. */
static void break_stretches(struct trace_layout *layout, uint32_t first, uint32_t end)
{
    size_t room = 0;
    for (uint32_t i = first; i < end; i++) {
        const bool is_open = layout->parts[layout->outline->steps[i].part].is_open;
        layout->steps[i].starts_line = is_open || !room;
        room = is_open ? 0 : (room ? room : STRETCHES_PER_LINE) - 1;
    }
}

static struct point place_stretches(struct trace_layout *layout, uint32_t first, uint32_t end,
                                    struct point start)
{
    struct point corner = start;
    for (uint32_t i = first; i < end; i++) {
        struct part_place *inner = &layout->parts[layout->outline->steps[i].part];
        inner->box.x = i == first ? start.x : corner.x + STRETCH_GAP;
        inner->box.y = start.y - TRACE_ROW / 2.0 + 4;
        layout->steps[i].at = (struct point){inner->box.x, inner->box.y + inner->entry};
        corner = (struct point){inner->box.x + inner->box.width, inner->box.y + inner->box.height};
    }
    return corner;
}

/* Places the steps from `first` up to `end` at `start`. Returns the lower right corner. */
static struct point place_line(struct trace_layout *layout, uint32_t first, uint32_t end,
                               struct point start)
{
    const struct outline_step *steps = layout->outline->steps;
    if (steps[first].vertex == TASK_NONE)
        return place_stretches(layout, first, end, start);
    struct point corner = {0, start.y + PADDING};
    for (uint32_t i = first; i < end; i++)
        layout->steps[i].at = start;
    for (uint32_t i = first; i < end; i++) {
        struct step_place *step = &layout->steps[i];
        step->at.x = fmax(step->at.x, start.x);
        start.x = step->at.x + step->width + GAP;
        corner.x = fmax(corner.x, start.x - GAP);
        if (steps[i].part == TASK_NONE)
            continue;
        struct box *box = &layout->parts[steps[i].part].box;
        box->x = start.x + 2;
        corner.x = fmax(corner.x, box->x + box->width);
        if (step->join != TASK_NONE)
            layout->steps[step->join].at.x =
                fmax(layout->steps[step->join].at.x, box->x + box->width + GAP);
    }
    for (uint32_t i = end; i-- > first;) {
        if (steps[i].part == TASK_NONE)
            continue;
        struct box *box = &layout->parts[steps[i].part].box;
        box->y = corner.y + GAP;
        corner.y = box->y + box->height;
    }
    return corner;
}

/* The parts in it have their sizes. */
static void place_part(struct trace_layout *layout, uint32_t number)
{
    const struct outline_part *part = &layout->outline->parts[number];
    struct part_place *place = &layout->parts[number];
    place->box = (struct box){.width = place->label_width, .height = TRACE_ROW};
    place->entry = place->exit = TRACE_ROW / 2.0;
    if (!place->is_open)
        return;
    const uint32_t end = part->first_step + part->step_count;
    if (layout->outline->steps[part->first_step].vertex == TASK_NONE)
        break_stretches(layout, part->first_step, end);
    struct point start = place->is_flat ? (struct point){place->label_width, place->entry}
                                        : (struct point){INDENT, FIRST_LINE};
    for (uint32_t first = part->first_step, next = first; first < end; first = next) {
        while (++next < end && !layout->steps[next].starts_line)
            continue;
        const struct point corner = place_line(layout, first, next, start);
        layout->steps[next - 1].end = corner;
        place->box.width = fmax(place->box.width, corner.x + (place->is_flat ? PADDING : INDENT));
        place->box.height = place->is_flat ? TRACE_ROW : corner.y + PADDING;
        start.y = corner.y + 2 * TRACE_LANE + TRACE_ROW / 2.0 - 4;
    }
    const struct outline_step *last = &layout->outline->steps[end - 1];
    place->entry = layout->steps[part->first_step].at.y;
    place->exit = last->vertex == TASK_NONE
                      ? layout->parts[last->part].box.y + layout->parts[last->part].exit
                      : layout->steps[end - 1].at.y;
}

static void set_open(struct trace_layout *layout, uint32_t number, bool is_open)
{
    layout->parts[number].is_open = is_open;
    for (; number != TASK_NONE; number = layout->outline->parts[number].parent)
        place_part(layout, number);
}

static void open_if_it_fits(struct trace_layout *layout, uint32_t number, struct box room)
{
    const struct outline_part *part = &layout->outline->parts[number];
    if (!part->step_count || layout->parts[number].is_open || !layout->parts[part->parent].is_open)
        return;
    const struct box before = layout->parts->box;
    set_open(layout, number, true);
    if (layout->parts->box.width > fmax(room.width, before.width) ||
        layout->parts->box.height > fmax(room.height, before.height))
        set_open(layout, number, false);
}

void trace_layout_make(struct trace_layout *out, const struct outline *outline, struct box room)
{
    *out = (struct trace_layout){outline, xcalloc(outline->part_count, sizeof(*out->parts)),
                                 xcalloc(outline->step_count, sizeof(*out->steps))};
    const double longest = (double)longest_segment(outline);
    for (uint32_t i = 0; i < outline->part_count; i++) {
        prepare_part(out, i);
        prepare_steps(out, &outline->parts[i], longest);
        place_part(out, i);
    }
    set_open(out, 0, true);
    for (uint32_t i = 1; i < outline->part_count; i++)
        if (outline->parts[i].is_on_way)
            open_if_it_fits(out, i, room);
    for (uint32_t i = 1; i < outline->part_count && i < OPENINGS_MAX; i++)
        if (outline->parts[i].own_vertices <= OUTLINE_STEPS_MAX) /* stretches would say little */
            open_if_it_fits(out, i, room);
}

void trace_layout_free(struct trace_layout *layout)
{
    for (size_t i = 0; i < layout->outline->part_count; i++) {
        free(layout->parts[i].name);
        free(layout->parts[i].note);
    }
    free(layout->parts);
    free(layout->steps);
    *layout = (struct trace_layout){0};
}
