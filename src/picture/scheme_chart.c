#include "picture/scheme_chart.h"

#include <stdlib.h>

#include "svg/label.h"
#include "tasks/words.h"
#include "util/text.h"

enum {
    MIDDLE = SCHEME_CHART_WIDTH / 2,
    NODE_WIDTH = 290,
    SLIM_WIDTH = 140,
    NODE_HEIGHT = 34,
    SLIM_HEIGHT = 19,
    ROW_GAP = 13,
    LABEL_GAP = 8, /* more, under a node whose edges have labels */
    CARD_PADDING = 12,
    CARD_GAP = 14,
    SLANT = 12,
    ARROW = 5,
    LANE_FIRST = 60,
    LANE_GAP = 8,
    LANES = 7,
    EDGES_PER_NODE_MAX = 12,
};

/* An edge that goes round other rows. */
struct detour {
    uint32_t from, to;              /* rows */
    const struct scheme_edge *edge; /* NULL for a call */
    size_t order;
};

static const struct scheme_node *node_at(const struct scheme_chart *chart, size_t row)
{
    return &chart->scheme.nodes[chart->rows[row].node];
}

static bool is_slim(const struct scheme_node *node)
{
    return node->kind == SCHEME_END ||
           (node->kind == SCHEME_ACTION && node->vertex_kind == VERTEX_SEGMENT);
}

void scheme_chart_make(struct scheme_chart *out, const struct task_graph *graph,
                       const struct task_path *path, const struct strlist *globs, size_t row_limit)
{
    *out = (struct scheme_chart){graph};
    scheme_fold(&out->scheme, graph, path);
    out->row_of = xcalloc(out->scheme.node_count, sizeof(*out->row_of));
    double y = CARD_PADDING;
    bool is_wanted = true;
    for (uint32_t i = 0; i < out->scheme.node_count; i++) {
        const struct scheme_node *node = &out->scheme.nodes[i];
        if (node->kind == SCHEME_START)
            is_wanted =
                strlist_selects(globs, task_graph_name(graph, graph->sites[node->site].function));
        out->row_of[i] = TASK_NONE;
        if (!is_wanted || out->wanted_count++ >= row_limit)
            continue;
        if (node->kind == SCHEME_START && out->row_count)
            y = out->height + CARD_GAP + CARD_PADDING;
        const double width = is_slim(node) ? SLIM_WIDTH : NODE_WIDTH;
        const double height = is_slim(node) ? SLIM_HEIGHT : NODE_HEIGHT;
        out->row_of[i] = (uint32_t)out->row_count;
        out->rows[out->row_count++] =
            (struct scheme_row){i, {MIDDLE - width / 2, y, width, height}};
        out->height = y + height + CARD_PADDING;
        y += height + ROW_GAP +
             (node->edge_count > 1 || node->kind == SCHEME_CHOICE ? LABEL_GAP : 0);
    }
}

static void draw_shape(struct svg *svg, enum scheme_kind kind, struct box box)
{
    const double right = box.x + box.width;
    const double bottom = box.y + box.height;
    const double middle = box.y + box.height / 2;
    const bool is_polygon = kind == SCHEME_CHOICE || kind == SCHEME_SYNC;
    svg_open(svg, is_polygon ? "polygon" : "rect", "shape");
    if (kind == SCHEME_CHOICE) {
        svg_numbers(svg, "points", "#,# #,# #,# #,# #,# #,#",
                    (double[]){box.x - 3, middle, box.x + SLANT, box.y, right - SLANT, box.y,
                               right + 3, middle, right - SLANT, bottom, box.x + SLANT, bottom});
    } else if (kind == SCHEME_SYNC) {
        svg_numbers(
            svg, "points", "#,# #,# #,# #,#",
            (double[]){box.x - 6, box.y, right + 6, box.y, right - 6, bottom, box.x + 6, bottom});
    } else {
        svg_box_attributes(svg, box);
        svg_number(svg, "rx", kind == SCHEME_START || kind == SCHEME_END ? box.height / 2 : 2);
    }
    svg_close(svg);
    if (kind == SCHEME_CALL) {
        struct svg_path bars = {svg};
        SVG_PATH_ROUTE(&bars, {box.x + 6, box.y}, {box.x + 6, bottom});
        SVG_PATH_ROUTE(&bars, {right - 6, box.y}, {right - 6, bottom});
        svg_path_end(&bars, "line");
    }
}

static void draw_node(struct svg *svg, const struct scheme_chart *chart, size_t row)
{
    const struct scheme_node *node = node_at(chart, row);
    const struct box box = chart->rows[row].box;
    char *classes = xformat("node %s", scheme_kind_name(node->kind));
    char *text = task_words_node(chart->graph, &chart->scheme, chart->rows[row].node);
    char *figures = task_words_node_figures(chart->graph, node);
    svg_open(svg, "g", classes);
    /* The darker an action, the more of its procedure's time it takes. */
    const uint64_t whole = chart->scheme.nodes[node->start].work;
    const double share = whole ? (double)node->work / (double)whole : 0;
    svg_number(svg, "fill-opacity", node->kind == SCHEME_ACTION ? 0.07 + 0.3 * share : 0.14);
    draw_shape(svg, node->kind, box);
    struct label label = {{MIDDLE, box.y + 14}, box.width - 2 * SLANT, FONT_SMALL, ANCHOR_MIDDLE};
    if (is_slim(node)) {
        char *line = xformat("%s%s%s", text, *text ? " " : "", figures);
        label.at.y -= 0.5;
        label.room = box.width - 4;
        label_draw(svg, label, line);
        free(line);
    } else {
        label.font = node->kind == SCHEME_START ? FONT_HEADING : FONT_SMALL;
        label_draw(svg, label, text);
        label_draw(
            svg,
            (struct label){
                {MIDDLE, box.y + 28}, label.room, FONT_SMALL, ANCHOR_MIDDLE, .classes = "muted"},
            figures);
    }
    svg_close(svg);
    free(figures);
    free(text);
    free(classes);
}

/* `way` is the direction in which it points, of length 1. */
static void draw_arrow(struct svg *svg, struct point tip, struct point way)
{
    const struct point base = {tip.x - way.x * (ARROW + 1), tip.y - way.y * (ARROW + 1)};
    const struct point side = {way.y * ARROW * 0.7, way.x * ARROW * 0.7};
    struct svg_path path = {svg};
    svg_path_to(&path, tip);
    svg_path_to(&path, (struct point){base.x + side.x, base.y + side.y});
    svg_path_to(&path, (struct point){base.x - side.x, base.y - side.y});
    svg_path_end(&path, "fill");
}

static void draw_edge_label(struct svg *svg, const struct scheme_chart *chart,
                            const struct scheme_edge *edge, struct label label)
{
    char *text = task_words_edge(&chart->scheme, edge);
    label.classes = "count muted";
    if (*text)
        label_draw(svg, label, text);
    free(text);
}

static void draw_descent(struct svg *svg, const struct scheme_chart *chart, size_t row,
                         const struct scheme_edge *edge)
{
    const struct box *box = &chart->rows[row].box;
    const struct point from = {MIDDLE, box->y + box->height};
    const struct point to = {MIDDLE, chart->rows[row + 1].box.y};
    svg_open(svg, "g", "flow grey");
    svg_line(svg, "line", from, (struct point){to.x, to.y - 2});
    draw_arrow(svg, to, (struct point){0, 1});
    draw_edge_label(svg, chart, edge, (struct label){{MIDDLE + 8, from.y + 14}});
    svg_close(svg);
}

static bool runs_left(const struct detour *detour)
{
    return detour->edge && detour->to > detour->from;
}

static void draw_detour(struct svg *svg, const struct scheme_chart *chart,
                        const struct detour *detour, size_t lane, bool has_label)
{
    const double side = runs_left(detour) ? -1 : 1;
    const struct box *source = &chart->rows[detour->from].box;
    const struct box *target = &chart->rows[detour->to].box;
    const double x = MIDDLE + side * (NODE_WIDTH / 2.0 + LANE_FIRST + (double)(lane * LANE_GAP));
    const struct point from = {MIDDLE + side * source->width / 2,
                               source->y + source->height / 2 + 3};
    const struct point to = {MIDDLE + side * target->width / 2, target->y + target->height / 2 - 4};
    struct svg_path path = {svg};
    svg_open(svg, "g", detour->edge ? "flow grey" : "flow call green");
    SVG_PATH_ROUTE(&path, from, {x, from.y}, {x, to.y}, {to.x + side * 2, to.y});
    svg_path_end(&path, detour->edge ? "line" : "line dashed");
    draw_arrow(svg, to, (struct point){-side, 0});
    /* Below, as edges arrive above those that leave. */
    if (has_label)
        draw_edge_label(svg, chart, detour->edge,
                        (struct label){{from.x + side * 6, from.y + 13},
                                       .anchor = side < 0 ? ANCHOR_END : ANCHOR_START});
    svg_close(svg);
}

static uint32_t top_of(const struct detour *detour)
{
    return detour->from < detour->to ? detour->from : detour->to;
}

static uint32_t length_of(const struct detour *detour)
{
    return detour->from + detour->to - 2 * top_of(detour);
}

static int compare_detours(const void *left_item, const void *right_item)
{
    const struct detour *left = left_item;
    const struct detour *right = right_item;
    if (length_of(left) != length_of(right))
        return length_of(left) < length_of(right) ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

/* The short ones take the inner lanes. Those with one target may share a lane. */
static void draw_detours(struct svg *svg, const struct scheme_chart *chart, struct detour *detours,
                         size_t count)
{
    uint16_t owners[2][LANES][SCHEME_ROWS_MAX] = {0}; /* the target's row, plus 1 */
    bool is_labelled[2][SCHEME_ROWS_MAX] = {0};
    qsort(detours, count, sizeof(*detours), compare_detours);
    for (const struct detour *detour = detours; detour < detours + count; detour++) {
        const bool side = runs_left(detour);
        const uint32_t top = top_of(detour);
        const uint32_t bottom = top + length_of(detour);
        size_t lane = 0;
        for (uint32_t row = top; row <= bottom && lane + 1 < LANES;) {
            const bool is_taken =
                owners[side][lane][row] && owners[side][lane][row] != detour->to + 1;
            lane += is_taken;
            row = is_taken ? top : row + 1;
        }
        for (uint32_t row = top; row <= bottom; row++)
            owners[side][lane][row] = (uint16_t)(detour->to + 1);
        draw_detour(svg, chart, detour, lane, detour->edge && !is_labelled[side][detour->from]);
        is_labelled[side][detour->from] |= detour->edge != NULL;
    }
}

static void draw_edges(struct svg *svg, const struct scheme_chart *chart)
{
    struct detour *detours = xcalloc(chart->row_count * (EDGES_PER_NODE_MAX + 1), sizeof(*detours));
    size_t count = 0;
    for (uint32_t row = 0; row < chart->row_count; row++) {
        const struct scheme_node *node = node_at(chart, row);
        bool has_descent = false;
        for (uint32_t i = 0; i < node->edge_count && i < EDGES_PER_NODE_MAX; i++) {
            const struct scheme_edge *edge = &chart->scheme.edges[node->first_edge + i];
            const uint32_t to = chart->row_of[edge->to];
            if (to == row + 1 && !has_descent) {
                draw_descent(svg, chart, row, edge);
                has_descent = true;
            } else if (to != TASK_NONE) {
                detours[count] = (struct detour){row, to, edge, count};
                count++;
            }
        }
        if (node->kind == SCHEME_CALL && chart->row_of[node->callee] != TASK_NONE) {
            detours[count] = (struct detour){row, chart->row_of[node->callee], NULL, count};
            count++;
        }
    }
    draw_detours(svg, chart, detours, count);
    free(detours);
}

void scheme_chart_draw(struct svg *svg, const struct scheme_chart *chart)
{
    double bottom = chart->height;
    for (size_t row = chart->row_count; row-- > 0;) {
        if (node_at(chart, row)->kind != SCHEME_START)
            continue;
        const double top = chart->rows[row].box.y - CARD_PADDING;
        svg_rounded_rect(svg, "procedure grey",
                         (struct box){0, top, SCHEME_CHART_WIDTH, bottom - top}, 8);
        bottom = top - CARD_GAP;
    }
    draw_edges(svg, chart);
    for (size_t row = 0; row < chart->row_count; row++)
        draw_node(svg, chart, row);
}

void scheme_chart_free(struct scheme_chart *chart)
{
    scheme_free(&chart->scheme);
    free(chart->row_of);
}
