#include "tasks/outline.h"

#include <stdlib.h>

#include "util/alloc.h"

enum { STRETCHES_MAX = 8, TAIL_VERTICES = 8 };

/* Where a long part may be cut, the best first. */
enum seam { SEAM_AFTER_WAIT, SEAM_BEFORE_FORK, SEAM_ANYWHERE };

struct vertex_range outline_range_of(const struct task_graph *graph, uint32_t activation)
{
    const struct activation *at = &graph->activations[activation];
    return (struct vertex_range){activation ? at->fork + 1 : 0, at->end};
}

static void survey_own(struct outline_part *part, const struct task_graph *graph, uint32_t last)
{
    for (uint32_t vertex = part->first; vertex <= last; vertex = task_graph_next(graph, vertex)) {
        const struct task_vertex *at = &graph->vertices[vertex];
        part->own_vertices++;
        part->last = part->last_own = vertex;
        if (at->kind != VERTEX_FORK)
            continue;
        const uint32_t callee = task_graph_procedure(graph, (uint32_t)at->value);
        part->callee = !part->own_forks++ || callee == part->callee ? callee : TASK_NONE;
        part->last = graph->activations[at->value].end;
    }
}

static uint32_t add_part(struct outline *outline, uint32_t parent, struct vertex_range range)
{
    const struct task_graph *graph = outline->graph;
    struct outline_part part = {.first = range.first, .parent = parent, .callee = TASK_NONE};
    part.depth = parent == TASK_NONE ? 0 : outline->parts[parent].depth + 1;
    survey_own(&part, graph, range.last);
    const struct vertex_range whole =
        outline_range_of(graph, graph->vertices[part.first].activation);
    part.is_stretch = part.first != whole.first || part.last != whole.last;
    for (uint32_t vertex = part.first; vertex <= part.last; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        const bool is_critical = outline->path->is_critical[vertex];
        part.is_critical |= is_critical;
        if (at->kind == VERTEX_SEGMENT) {
            part.work += at->value;
            part.critical += is_critical ? at->value : 0;
        } else if (at->kind == VERTEX_FORK) {
            part.forks++;
            part.left_running += graph->activations[at->value].join > part.last;
        }
    }
    *ARRAY_PUSH(outline->parts, outline->part_count, outline->part_capacity) = part;
    return (uint32_t)outline->part_count - 1;
}

static void add_step(struct outline *outline, uint32_t vertex, uint32_t part)
{
    *ARRAY_PUSH(outline->steps, outline->step_count, outline->step_capacity) =
        (struct outline_step){vertex, part};
}

static void list_vertices(struct outline *outline, uint32_t number)
{
    const struct task_graph *graph = outline->graph;
    const struct outline_part part = outline->parts[number];
    for (uint32_t vertex = part.first; vertex <= part.last;
         vertex = task_graph_next(graph, vertex)) {
        const struct task_vertex *at = &graph->vertices[vertex];
        add_step(outline, vertex,
                 at->kind == VERTEX_FORK
                     ? add_part(outline, number, outline_range_of(graph, (uint32_t)at->value))
                     : TASK_NONE);
    }
    outline->folded_vertices -= part.own_vertices;
}

/* Counts the seams of a part. Unless `stride` is 0, it also cuts at every `stride`th. */
static size_t walk_seams(struct outline *outline, uint32_t number, enum seam seam, size_t stride)
{
    const struct task_graph *graph = outline->graph;
    const struct outline_part part = outline->parts[number];
    uint32_t first = part.first;
    size_t seams = 0;
    size_t forks = 0;
    size_t left = part.own_vertices;
    for (uint32_t vertex = first; --left;) {
        const enum vertex_kind kind = graph->vertices[vertex].kind;
        forks += kind == VERTEX_FORK;
        vertex = task_graph_next(graph, vertex);
        const bool is_seam =
            seam == SEAM_AFTER_WAIT
                ? (kind == VERTEX_WAIT || kind == VERTEX_GROUP_WAIT) &&
                      (forks < part.own_forks || left > TAIL_VERTICES)
                : seam == SEAM_ANYWHERE || (forks && graph->vertices[vertex].kind == VERTEX_FORK);
        seams += is_seam;
        if (is_seam && stride && seams % stride == 0) {
            add_step(outline, TASK_NONE,
                     add_part(outline, number, (struct vertex_range){first, vertex - 1}));
            first = vertex;
        }
    }
    if (stride)
        add_step(outline, TASK_NONE,
                 add_part(outline, number, (struct vertex_range){first, part.last}));
    return seams;
}

static void list_stretches(struct outline *outline, uint32_t number)
{
    const size_t needed = outline->parts[number].own_vertices / (OUTLINE_STEPS_MAX * 2 / 3) + 1;
    const size_t count = needed < STRETCHES_MAX ? needed : STRETCHES_MAX;
    enum seam seam = SEAM_AFTER_WAIT;
    size_t seams = 0;
    while (!(seams = walk_seams(outline, number, seam, 0)))
        seam++;
    walk_seams(outline, number, seam, (seams + count) / count);
}

static void unfold(struct outline *outline, uint32_t number, size_t step_limit)
{
    const struct outline_part *part = &outline->parts[number];
    const size_t first_step = outline->step_count;
    if (part->step_count || part->depth >= OUTLINE_DEPTH_MAX ||
        (number && first_step >= step_limit))
        return;
    if (part->own_vertices <= OUTLINE_STEPS_MAX)
        list_vertices(outline, number);
    else
        list_stretches(outline, number);
    outline->parts[number].first_step = (uint32_t)first_step;
    outline->parts[number].step_count = (uint32_t)(outline->step_count - first_step);
}

static bool weighs_more(const struct outline_part *part, const struct outline_part *other)
{
    return part->critical != other->critical ? part->critical > other->critical
                                             : part->work > other->work;
}

void outline_make(struct outline *out, const struct task_graph *graph, const struct task_path *path,
                  struct vertex_range range, size_t step_limit)
{
    *out = (struct outline){graph, path};
    uint32_t next = add_part(out, TASK_NONE, range);
    out->folded_vertices = (size_t)out->parts->last - out->parts->first + 1;
    while (next < out->part_count) {
        const uint32_t first_inner = (uint32_t)out->part_count;
        out->parts[next].is_on_way = true;
        unfold(out, next, step_limit);
        next = first_inner;
        for (uint32_t i = first_inner; i < out->part_count; i++)
            next = weighs_more(&out->parts[i], &out->parts[next]) ? i : next;
    }
    for (uint32_t depth = 1; depth < OUTLINE_DEPTH_MAX; depth++)
        for (uint32_t i = 0; i < out->part_count; i++)
            if (out->parts[i].depth == depth)
                unfold(out, i, step_limit);
}

void outline_free(struct outline *outline)
{
    free(outline->parts);
    free(outline->steps);
    *outline = (struct outline){0};
}
