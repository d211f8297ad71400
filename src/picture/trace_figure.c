#include "picture/trace_figure.h"

#include <stdlib.h>

#include "svg/label.h"
#include "tasks/words.h"
#include "util/number.h"

enum { LABELLED_WIDTH = 52, SEGMENT_HEIGHT = 14, BASELINE = 16, KEY_LINE = 20, KEY_GAP = 16 };

/* The edges of one part, by whether they are critical. */
struct edges {
    struct svg_path firm[2];
    struct svg_path loose[2]; /* to a wait outside the part */
};

const char *trace_figure_shape(enum vertex_kind kind)
{
    static const char *const shapes[VERTEX_KINDS] = {
        [VERTEX_FORK] = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
        [VERTEX_WAIT] = "M-2-8h4v16h-4z",
        [VERTEX_GROUP_WAIT] = "M-4-8h2.5v16h-2.5zM1.5-8h2.5v16h-2.5z",
        [VERTEX_CHOICE] = "M-6 0L0-6L6 0L0 6z",
        [VERTEX_END] = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
        [VERTEX_ALLOCATE] = "M-5-1.5h3.5v-3.5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5z",
        [VERTEX_FREE] = "M-5-3l2-2l3 3l3-3l2 2l-3 3l3 3l-2 2l-3-3l-3 3l-2-2l3-3z",
        [VERTEX_READ] = "M-5 4L0-5L5 4z",
        [VERTEX_WRITE] = "M-5-4L0 5L5-4z",
    };
    return shapes[kind];
}

const char *trace_figure_marker(bool is_open, bool can_open)
{
    if (!can_open)
        return "M6 11h2v2h-2zM9.5 11h2v2h-2zM13 11h2v2h-2z";
    return is_open ? "M7 9h8l-4 6z" : "M8 8v8l6-4z";
}

char *trace_figure_part_classes(const struct outline *outline, uint32_t number)
{
    const struct outline_part *part = &outline->parts[number];
    return xformat("part %s %s%s", part->depth % 2 ? "background" : "stripe",
                   part->is_stretch ? "stretch" : "activation",
                   part->is_critical ? " critical" : "");
}

static void open_at(struct svg *svg, const char *classes, struct point at)
{
    svg_open(svg, "g", classes);
    svg_numbers(svg, "transform", "translate(# #)", (double[]){at.x, at.y});
}

static void draw_mark(struct svg *svg, enum vertex_kind kind, double width)
{
    if (kind == VERTEX_SEGMENT)
        svg_rounded_rect(svg, "mark",
                         (struct box){-width / 2, -SEGMENT_HEIGHT / 2.0, width, SEGMENT_HEIGHT}, 2);
    else
        svg_outline(svg, "mark", trace_figure_shape(kind));
}

static struct point entry_of(const struct step_place *step)
{
    return (struct point){step->at.x + step->width / 2, step->at.y};
}

static void draw_vertex(struct svg *svg, const struct trace_layout *layout, uint32_t step)
{
    const struct task_graph *graph = layout->outline->graph;
    const uint32_t vertex = layout->outline->steps[step].vertex;
    const struct task_vertex *at = &graph->vertices[vertex];
    const double width = layout->steps[step].width;
    char *classes = xformat("vertex %s%s", vertex_kind_name(at->kind),
                            layout->outline->path->is_critical[vertex] ? " critical" : "");
    char *what = task_words_vertex(graph, vertex);
    char *place = task_words_place(graph, at->site);
    char *tip = xformat("%s · %s", what, place);
    open_at(svg, classes, entry_of(&layout->steps[step]));
    svg_tooltip(svg, tip);
    draw_mark(svg, at->kind, width);
    if (width >= LABELLED_WIDTH)
        label_draw(svg, (struct label){{0, 4}, .font = FONT_SMALL, .anchor = ANCHOR_MIDDLE},
                   number_human((double)at->value, "ns").text);
    svg_close(svg);
    free(tip);
    free(place);
    free(what);
    free(classes);
}

static void add_fork_edges(struct edges *edges, const struct trace_layout *layout, uint32_t step,
                           double part_width)
{
    const uint32_t number = layout->outline->steps[step].part;
    const struct outline_part *part = &layout->outline->parts[number];
    const struct part_place *inner = &layout->parts[number];
    const bool *is_critical = layout->outline->path->is_critical;
    const struct point fork = entry_of(&layout->steps[step]);
    const struct point left = {inner->box.x, inner->box.y + inner->entry};
    const struct point right = {left.x + inner->box.width, inner->box.y + inner->exit};
    SVG_PATH_ROUTE(&edges->firm[is_critical[part->first]], fork, {fork.x, left.y}, left);
    if (layout->steps[step].join == TASK_NONE) {
        SVG_PATH_ROUTE(&edges->loose[is_critical[part->last]], right, {part_width, right.y});
        return;
    }
    const struct point join = entry_of(&layout->steps[layout->steps[step].join]);
    SVG_PATH_ROUTE(&edges->firm[is_critical[part->last]], right, {join.x, right.y}, join);
}

static void draw_edges(struct svg *svg, const struct trace_layout *layout, uint32_t number)
{
    const struct outline *outline = layout->outline;
    const struct outline_part *part = &outline->parts[number];
    const struct part_place *place = &layout->parts[number];
    const uint32_t end = part->first_step + part->step_count;
    struct edges edges = {{{svg}, {svg}}, {{svg}, {svg}}};
    if (!place->is_flat)
        SVG_PATH_ROUTE(&edges.firm[outline->path->is_critical[part->first]], {0, place->entry},
                       entry_of(&layout->steps[part->first_step]));
    for (uint32_t i = part->first_step; i < end; i++) {
        const struct outline_step *step = &outline->steps[i];
        uint32_t last = step->vertex;
        struct point from = entry_of(&layout->steps[i]);
        if (last == TASK_NONE) {
            const struct part_place *inner = &layout->parts[step->part];
            from = (struct point){inner->box.x + inner->box.width, inner->box.y + inner->exit};
            last = outline->parts[step->part].last_own;
        }
        struct svg_path *path = &edges.firm[task_path_goes_on(outline->path, outline->graph, last)];
        const struct point to = i + 1 < end ? entry_of(&layout->steps[i + 1])
                                            : (struct point){place->box.width, from.y};
        const struct point turn = {layout->steps[i].end.x + TRACE_LANE,
                                   layout->steps[i].end.y + TRACE_LANE};
        if (i + 1 < end && layout->steps[i + 1].starts_line)
            SVG_PATH_ROUTE(path, from, {turn.x, from.y}, turn, {TRACE_LANE, turn.y},
                           {TRACE_LANE, to.y}, to);
        else if (i + 1 < end || number)
            SVG_PATH_ROUTE(path, from, to);
        if (step->vertex != TASK_NONE && step->part != TASK_NONE)
            add_fork_edges(&edges, layout, i, place->box.width);
    }
    svg_path_end(&edges.firm[false], "edge");
    svg_path_end(&edges.loose[false], "edge dotted");
    svg_path_end(&edges.firm[true], "edge critical");
    svg_path_end(&edges.loose[true], "edge critical dotted");
}

static void draw_part(struct svg *svg, const struct trace_layout *layout, uint32_t number,
                      struct point at)
{
    const struct outline_part *part = &layout->outline->parts[number];
    const struct part_place *place = &layout->parts[number];
    char *lasting = trace_figure_part_classes(layout->outline, number);
    char *classes = xformat("%s %s", lasting, place->is_open ? "open" : "closed");
    char *option = task_words_part_option(layout->outline, number);
    open_at(svg, classes, at);
    svg_rounded_rect(svg, "frame", (struct box){0, 0, place->box.width, place->box.height}, 6);
    svg_open(svg, "g", "head");
    svg_tooltip(svg, option);
    svg_outline(svg, "muted", trace_figure_marker(place->is_open, part->step_count));
    label_draw(svg, (struct label){{TRACE_LABEL_X, BASELINE}, .font = FONT_SMALL_BOLD},
               place->name);
    label_draw(svg,
               (struct label){{TRACE_LABEL_X + place->name_width + TRACE_NOTE_GAP, BASELINE},
                              .font = FONT_SMALL,
                              .classes = "muted"},
               place->note);
    svg_close(svg);
    if (place->is_open) {
        draw_edges(svg, layout, number);
        for (uint32_t i = part->first_step; i < part->first_step + part->step_count; i++)
            if (layout->outline->steps[i].vertex != TASK_NONE)
                draw_vertex(svg, layout, i);
    }
    svg_close(svg);
    free(option);
    free(classes);
    free(lasting);
}

void trace_figure_draw(struct svg *svg, const struct trace_layout *layout)
{
    const struct outline *outline = layout->outline;
    struct point *corners = xcalloc(outline->part_count, sizeof(*corners));
    draw_part(svg, layout, 0, corners[0]);
    for (uint32_t i = 1; i < outline->part_count; i++) {
        const uint32_t parent = outline->parts[i].parent;
        if (!layout->parts[parent].is_open)
            continue;
        corners[i] = (struct point){corners[parent].x + layout->parts[i].box.x,
                                    corners[parent].y + layout->parts[i].box.y};
        draw_part(svg, layout, i, corners[i]);
    }
    free(corners);
}

double trace_figure_key(struct svg *svg, struct box room)
{
    struct point at = {room.x, room.y + KEY_LINE / 2.0};
    for (enum vertex_kind kind = 0; kind <= VERTEX_KINDS; kind++) {
        const bool is_path = kind == VERTEX_KINDS;
        const char *name = is_path ? "critical path" : vertex_kind_name(kind);
        const double mark = is_path || kind == VERTEX_SEGMENT ? 20 : 12;
        const double width = mark + 5 + label_width(FONT_SMALL, name);
        if (at.x + width > room.x + room.width)
            at = (struct point){room.x, at.y + KEY_LINE};
        if (svg) {
            open_at(svg, is_path ? "key" : name, (struct point){at.x + mark / 2, at.y});
            if (is_path)
                svg_outline(svg, "edge critical", "M-10 0h20");
            else
                draw_mark(svg, kind, mark);
            svg_close(svg);
            label_draw(
                svg,
                (struct label){{at.x + mark + 5, at.y + 4}, .font = FONT_SMALL, .classes = "muted"},
                name);
        }
        at.x += width + KEY_GAP;
    }
    return at.y + KEY_LINE / 2.0 - room.y;
}
