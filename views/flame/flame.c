/* The flame view: each call path is a bar on top of its caller's. flame.js draws the same. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "picture/call_picture.h"
#include "picture/slices.h"
#include "svg/label.h"
#include "svg/script.h"

extern const char embedded_views_flame_flame_css[];
extern const char embedded_views_flame_flame_js[];

enum {
    TONES = 16, /* in flame.css */
    ROW_HEIGHT = 18,
    BASELINE = 12,
    PADDING = 4,
    THINNEST = 1,
    LEAF_LEAST = 8,
    KEY_HEIGHT = 22,
    GRADE_WIDTH = 42,
    ROWS_LEAST = 5, /* room for a tooltip */
    ROWS_MOST = 64, /* unless --height asks for more */
};

struct bar {
    uint32_t call;
    uint32_t row;
    double from, length;
    bool is_enlarged, hides_calls;
};

/* Row by row, from the root. */
struct bars {
    struct bar *items;
    size_t count, capacity;
};

static struct bars lay_out(const struct call_scene *scene, double width, uint32_t rows,
                           uint32_t rank_limit)
{
    struct bars bars = {0};
    struct slices slices = {0};
    ARRAY_PUSH(bars.items, bars.count, bars.capacity)->length = width;
    for (size_t i = 0; i < bars.count; i++) {
        const struct bar bar = bars.items[i];
        const uint32_t limit = bar.row + 1 < rows ? rank_limit : 0;
        slices_cut(&slices, scene, bar.call,
                   (struct slicing){bar.length, THINNEST, LEAF_LEAST, .rank_limit = limit});
        bars.items[i].hides_calls = slices.hides_calls;
        for (size_t j = 0; j < slices.count; j++) {
            const struct slice *slice = &slices.items[j];
            *ARRAY_PUSH(bars.items, bars.count, bars.capacity) =
                (struct bar){slice->call, bar.row + 1, bar.from + slice->from, slice->length,
                             slice->is_enlarged};
        }
    }
    free(slices.items);
    return bars;
}

static double best_height(const struct call_scene *scene, double width)
{
    const struct bars bars = lay_out(scene, floor(width), ROWS_MOST, UINT32_MAX);
    const double rows = fmax(bars.items[bars.count - 1].row + 1, ROWS_LEAST);
    free(bars.items);
    return rows * ROW_HEIGHT + KEY_HEIGHT;
}

static void draw_bar(struct svg *svg, const struct call_scene *scene, const struct bar *bar,
                     struct box graph)
{
    const char *name = call_scene_name(scene, bar->call);
    const struct box box = {graph.x + bar->from,
                            graph.y + graph.height - (bar->row + 1.0) * ROW_HEIGHT, bar->length,
                            ROW_HEIGHT - 1};
    char classes[48];
    const struct scene_call *call = &scene->calls[bar->call];
    snprintf(classes, sizeof(classes), "cell %s%u%s", scene->is_compared ? "grade" : "tone",
             scene->is_compared ? path_change_grade(call->change, call->total)
                                : call_scene_name_hash(name) % TONES,
             bar->is_enlarged ? " enlarged" : "");
    call_cell_open(svg, scene, bar->call, box, classes);
    if (call_name_is_legible(name, box.width - 2 * PADDING))
        label_draw(svg,
                   (struct label){
                       {box.x + PADDING, box.y + BASELINE}, box.width - 2 * PADDING, FONT_SMALL},
                   name);
    if (bar->hides_calls)
        call_cell_mark(svg, box);
    svg_close(svg);
}

/* The colours of a comparison, on the baseline from `at`. */
static void draw_grades(struct svg *svg, struct point at)
{
    for (unsigned grade = 0; grade < CHANGE_GRADES; grade++) {
        const struct box box = {at.x + grade * GRADE_WIDTH, at.y - BASELINE, GRADE_WIDTH,
                                ROW_HEIGHT - 1};
        char classes[32];
        snprintf(classes, sizeof(classes), "key grade%u", grade);
        svg_open(svg, "g", classes);
        svg_rect(svg, NULL, box);
        label_draw(svg, (struct label){{box.x + box.width / 2, at.y}, .anchor = ANCHOR_MIDDLE},
                   change_grade_name(grade));
        svg_close(svg);
    }
    at.x += CHANGE_GRADES * GRADE_WIDTH + 2 * PADDING;
    label_draw(svg, (struct label){at, .classes = "muted"}, "change in total");
}

static void draw_area(struct svg *svg, const struct call_scene *scene, struct box area,
                      uint32_t rank_limit)
{
    const struct box graph = {area.x, area.y, floor(area.width), area.height - KEY_HEIGHT};
    const struct bars bars =
        lay_out(scene, graph.width, (uint32_t)(graph.height / ROW_HEIGHT), rank_limit);
    svg_open_region(svg, "cells", graph);
    for (size_t i = 0; i < bars.count; i++)
        draw_bar(svg, scene, &bars.items[i], graph);
    svg_close(svg);
    if (scene->is_compared)
        draw_grades(svg, (struct point){area.x, area.y + area.height - 2});
    call_cell_key(svg, (struct point){area.x + area.width, area.y + area.height - 2});
    free(bars.items);
}

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    (void)options;
    const struct call_picture picture = {
        .style = embedded_views_flame_flame_css,
        .scripts = (const char *[]){embedded_views_flame_flame_js, NULL},
        .order = CALLS_BY_NAME,
        .single_calls = SINGLE_CALLS_NEVER,
        .shows_changes = true,
        .least_width = input->source_count == 2 ? 820 : 560,
        .least_height = ROWS_LEAST * ROW_HEIGHT + KEY_HEIGHT,
        .best_height = best_height,
        .draw = draw_area,
    };
    return call_picture_draw(out, input, &picture);
}

const struct view flame_view = {
    .about = {.name = "flame",
              .summary = "call paths as a flame graph",
              .description =
                  "Draws each call path as a bar on top of its caller's, with width by time.\n"
                  "Callees stand in the order of their names, and a name always has one colour.\n"
                  "\n"
                  "'perf compare A B flame' draws B, red where a path costs more than in A, blue\n"
                  "where it costs less, and yellow where it is new.\n"
                  "\n"
                  "In a browser, click to zoom, press Escape to return, and search for functions."},
    .extension = "svg",
    .needs = "a call tree (as from the collector sample)",
    .fits = call_picture_fits,
    .draw = draw,
};
