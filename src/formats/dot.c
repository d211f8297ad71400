/* Task graphs for Graphviz: the trace, with a cluster for each activation, and the scheme. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/format.h"
#include "tasks/words.h"
#include "util/error.h"
#include "util/text.h"

/* What dot lays out in seconds. The steps are for all profiles together. */
enum {
    TRACE_STEPS_MAX = 600,
    RANKS_PER_STEP_MAX = 5,
    SCHEME_NODES_MAX = 1000,
    SCHEME_EDGES_MAX = 2000
};

#define CRITICAL " color=\"#d55e00\" penwidth=2"

struct trace_edge {
    uint32_t from, to;
    bool is_critical;
};

struct drawing {
    struct buffer *out;
    size_t number; /* keeps the names of several profiles apart */
    const struct task_graph *graph;
    struct task_path path;
    struct outline outline;
    uint32_t *shown_as; /* for each vertex: itself, or the first of its folded part */
    struct trace_edge *edges;
    size_t edge_count, edge_capacity;
};

static const char *const looks[] = {
    [SCHEME_START] = "shape=box style=\"rounded,filled,bold\" fillcolor=\"#e8ebee\"",
    [SCHEME_ACTION] = "shape=box fillcolor=\"#d9eaf4\"",
    [SCHEME_CHOICE] = "shape=hexagon fillcolor=\"#f7ebf2\"",
    [SCHEME_CALL] = "shape=box peripheries=2 fillcolor=\"#d9f0ea\"",
    [SCHEME_SYNC] = "shape=invtrapezium fillcolor=\"#fbf1d9\"",
    [SCHEME_END] = "shape=box style=\"rounded,filled\" fillcolor=\"#e8ebee\"",
};

/* Graphviz reads entities, and escapes such as \N, even between quotes. */
static void add_escaped(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buffer_add_char(out, '\\');
        buffer_add_char(out, *text);
        if (*text == '&')
            buffer_add_text(out, "amp;");
    }
}

/* Frees both lines, of which either may be empty. */
static void add_label(struct buffer *out, char *first, char *second)
{
    buffer_add_text(out, "label=\"");
    add_escaped(out, first);
    buffer_add_text(out, *first && *second ? "\\n" : "");
    add_escaped(out, second);
    buffer_add_char(out, '"');
    free(first);
    free(second);
}

static void add_vertex(struct drawing *drawing, const struct scheme *scheme, uint32_t vertex)
{
    const struct task_graph *graph = drawing->graph;
    drawing->shown_as[vertex] = vertex;
    buffer_printf(drawing->out, "v%zu_%" PRIu32 " [", drawing->number, vertex);
    add_label(drawing->out, task_words_vertex(graph, vertex),
              task_words_place(graph, graph->vertices[vertex].site));
    buffer_printf(drawing->out, " %s%s]\n", looks[scheme->nodes[scheme->node_of[vertex]].kind],
                  drawing->path.is_critical[vertex] ? CRITICAL : "");
}

/* NOLINTNEXTLINE(misc-no-recursion): at most OUTLINE_DEPTH_MAX deep */
static void add_part(struct drawing *drawing, const struct scheme *scheme, uint32_t number)
{
    const struct outline *outline = &drawing->outline;
    const struct outline_part *part = &outline->parts[number];
    struct buffer *out = drawing->out;
    buffer_printf(out,
                  part->step_count ? "subgraph cluster_v%zu_%" PRIu32 " {\n" : "v%zu_%" PRIu32 " [",
                  drawing->number, part->step_count ? number : part->first);
    add_label(out, task_words_part(outline, number), task_words_part_figures(part));
    if (!part->step_count) {
        buffer_printf(out, " shape=box3d%s]\n", part->is_critical ? CRITICAL : "");
        for (uint32_t vertex = part->first; vertex <= part->last; vertex++)
            drawing->shown_as[vertex] = part->first;
        return;
    }
    buffer_add_char(out, '\n');
    for (uint32_t i = 0; i < part->step_count; i++) {
        const struct outline_step *step = &outline->steps[part->first_step + i];
        if (step->vertex != TASK_NONE)
            add_vertex(drawing, scheme, step->vertex);
        if (step->part != TASK_NONE)
            add_part(drawing, scheme, step->part);
    }
    buffer_add_text(out, "}\n");
}

static void note_edge(struct drawing *drawing, struct vertex_range ends, bool is_critical)
{
    const struct trace_edge edge = {drawing->shown_as[ends.first], drawing->shown_as[ends.last],
                                    is_critical};
    struct trace_edge *last = drawing->edge_count ? &drawing->edges[drawing->edge_count - 1] : NULL;
    if (last && last->from == edge.from && last->to == edge.to)
        last->is_critical |= is_critical;
    else if (edge.from != edge.to)
        *ARRAY_PUSH(drawing->edges, drawing->edge_count, drawing->edge_capacity) = edge;
}

/* Of the edges that folding makes equal, a critical one comes first. */
static int compare_edges(const void *left_item, const void *right_item)
{
    const struct trace_edge *left = left_item;
    const struct trace_edge *right = right_item;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    if (left->to != right->to)
        return left->to < right->to ? -1 : 1;
    return right->is_critical - left->is_critical;
}

static void find_edges(struct drawing *drawing)
{
    const struct task_graph *graph = drawing->graph;
    for (uint32_t vertex = 0; vertex + 1 < graph->vertex_count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        const uint32_t next = at->kind == VERTEX_END ? graph->activations[at->activation].join
                                                     : task_graph_next(graph, vertex);
        note_edge(drawing, (struct vertex_range){vertex, next},
                  task_path_goes_on(&drawing->path, graph, vertex));
        if (at->kind == VERTEX_FORK)
            note_edge(drawing, (struct vertex_range){vertex, vertex + 1},
                      drawing->path.is_critical[vertex + 1]);
    }
    if (!drawing->edge_count)
        return;
    qsort(drawing->edges, drawing->edge_count, sizeof(*drawing->edges), compare_edges);
    size_t kept = 1;
    for (size_t i = 1; i < drawing->edge_count; i++)
        if (drawing->edges[i].from != drawing->edges[kept - 1].from ||
            drawing->edges[i].to != drawing->edges[kept - 1].to)
            drawing->edges[kept++] = drawing->edges[i];
    drawing->edge_count = kept;
}

/* Returns how many ranks the edges cross in all, which is what dot's time depends on. */
static size_t add_edges(const struct drawing *drawing)
{
    const struct trace_edge *end = drawing->edges + drawing->edge_count;
    uint32_t *ranks = xcalloc(drawing->graph->vertex_count, sizeof(*ranks));
    size_t length = 0;
    for (const struct trace_edge *edge = drawing->edges; edge < end; edge++)
        if (ranks[edge->to] <= ranks[edge->from])
            ranks[edge->to] = ranks[edge->from] + 1;
    for (const struct trace_edge *edge = drawing->edges; edge < end; edge++) {
        length += ranks[edge->to] - ranks[edge->from];
        buffer_printf(drawing->out, "v%zu_%" PRIu32 " -> v%zu_%" PRIu32 "%s\n", drawing->number,
                      edge->from, drawing->number, edge->to,
                      edge->is_critical ? " [" CRITICAL "]" : "");
    }
    free(ranks);
    return length;
}

/* Returns what add_edges does. */
static size_t add_trace(struct drawing *drawing, const struct scheme *scheme, const char *name,
                        size_t step_limit)
{
    const struct task_graph *graph = drawing->graph;
    outline_make(&drawing->outline, graph, &drawing->path, outline_range_of(graph, 0), step_limit);
    const size_t folded = drawing->outline.folded_vertices;
    buffer_printf(drawing->out, "subgraph cluster_trace%zu {\n", drawing->number);
    add_label(
        drawing->out, xformat("trace of %s", name),
        folded ? xformat("%zu of %zu vertices are folded into boxes", folded, graph->vertex_count)
               : xstrdup(""));
    buffer_add_char(drawing->out, '\n');
    add_part(drawing, scheme, 0);
    drawing->edge_count = 0;
    find_edges(drawing);
    const size_t length = drawing->edge_count ? add_edges(drawing) : 0;
    buffer_add_text(drawing->out, "}\n");
    outline_free(&drawing->outline);
    return length;
}

static void add_folded_trace(struct drawing *drawing, const struct scheme *scheme, const char *name,
                             size_t step_limit)
{
    const size_t start = drawing->out->length;
    const size_t length_limit = step_limit * RANKS_PER_STEP_MAX;
    drawing->shown_as = xcalloc(drawing->graph->vertex_count, sizeof(uint32_t));
    for (; add_trace(drawing, scheme, name, step_limit) > length_limit && step_limit;
         step_limit = step_limit * 2 / 3)
        buffer_resize(drawing->out, start);
    free(drawing->shown_as);
    free(drawing->edges);
}

static void add_scheme(const struct drawing *drawing, const struct scheme *scheme, char *title)
{
    struct buffer *out = drawing->out;
    const size_t number = drawing->number;
    buffer_printf(out, "subgraph cluster_scheme%zu {\n", number);
    add_label(out, title, xstrdup(""));
    for (uint32_t i = 0; i < scheme->node_count; i++) {
        const struct scheme_node *node = &scheme->nodes[i];
        if (node->kind == SCHEME_START)
            buffer_printf(out, "%s\nsubgraph cluster_s%zu_%" PRIu32 " {\nlabel=\"\"\n",
                          i ? "}" : "", number, i);
        buffer_printf(out, "s%zu_%" PRIu32 " [", number, i);
        add_label(out, task_words_node(drawing->graph, scheme, i),
                  task_words_node_figures(drawing->graph, node));
        buffer_printf(out, " %s]\n", looks[node->kind]);
    }
    buffer_add_text(out, "}\n");
    for (size_t i = 0; i < scheme->edge_count; i++) {
        const struct scheme_edge *edge = &scheme->edges[i];
        buffer_printf(out, "s%zu_%" PRIu32 " -> s%zu_%" PRIu32 " [", number, edge->from, number,
                      edge->to);
        add_label(out, task_words_edge(scheme, edge), xstrdup(""));
        buffer_add_text(out, "]\n");
    }
    for (uint32_t i = 0; i < scheme->node_count; i++)
        if (scheme->nodes[i].kind == SCHEME_CALL)
            buffer_printf(out, "s%zu_%" PRIu32 " -> s%zu_%" PRIu32 " [style=dashed]\n", number, i,
                          number, scheme->nodes[i].callee);
    buffer_add_text(out, "}\n");
}

static int add_profile(struct drawing *drawing, const char *job, size_t step_limit)
{
    const struct task_graph *graph = drawing->graph;
    struct scheme scheme;
    struct buffer name = {0};
    int result = 0;
    text_add_clean(&name, job ? job : "unnamed job");
    task_path_find(&drawing->path, graph);
    scheme_fold(&scheme, graph, &drawing->path);
    if (scheme.node_count > SCHEME_NODES_MAX || scheme.edge_count > SCHEME_EDGES_MAX) {
        result =
            error_set("the scheme of %s has %zu vertices and %zu edges, and the limits for dot "
                      "are %d and %d; 'perf show scheme' draws it in parts",
                      buffer_text(&name), scheme.node_count, scheme.edge_count, SCHEME_NODES_MAX,
                      SCHEME_EDGES_MAX);
    } else {
        add_scheme(drawing, &scheme, xformat("scheme of %s", buffer_text(&name)));
        add_folded_trace(drawing, &scheme, buffer_text(&name), step_limit);
    }
    scheme_free(&scheme);
    task_path_free(&drawing->path);
    buffer_free(&name);
    return result;
}

static int write_dot(struct buffer *out, const struct profile_list *profiles)
{
    size_t count = 0;
    for (size_t i = 0; i < profiles->count; i++)
        count += profiles->items[i].graph != NULL;
    if (!count)
        return error_set("dot needs a task graph, and there is none here; the collector parallel "
                         "records one");
    buffer_add_text(out, "digraph perf {\n"
                         "graph [fontname=Helvetica fontsize=11 style=rounded color=\"#8c959f\" "
                         "labeljust=l ranksep=0.25 newrank=true]\n"
                         "node [fontname=Helvetica fontsize=10 style=filled fillcolor=white "
                         "color=\"#57606a\" height=0.3]\n"
                         "edge [fontname=Helvetica fontsize=9 color=\"#57606a\" arrowsize=0.6]\n");
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        struct drawing drawing = {out, i, profile->graph};
        if (profile->graph &&
            add_profile(&drawing, profile->header.job, TRACE_STEPS_MAX / count) < 0)
            return ERROR_FAILED;
    }
    buffer_add_text(out, "}\n");
    return 0;
}

const struct format dot_format = {
    .name = "dot",
    .summary = "a task graph and its scheme, for Graphviz",
    .write = write_dot,
    .ending = ".dot",
};
