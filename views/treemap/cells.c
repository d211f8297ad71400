#include "views/treemap/cells.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "picture/slices.h"
#include "svg/label.h"
#include "svg/script.h"

enum {
    HEAT_STEPS = 20, /* treemap.css has a tone for each, and one for 0 */
    HEADER = 16,
    MARGIN = 3,
    PADDING = 4,
    BASELINE = 12,
    THINNEST = 4,
    LABEL_LEAST = 30,
    LABEL_WIDTH = 64,
    TOP_HEADER_LEAST = 56,
    LINE_LEAST = 14,
    KEY_STEP = 5,
    TILED_REST_LEAST = 40,
    TILE_AREA_LEAST = 100,
};

struct cell {
    uint32_t call;
    struct box box;
    bool is_enlarged;
};

struct map {
    struct svg *svg;
    const struct call_scene *scene;
    uint32_t rank_limit;
    struct cell *cells; /* callers before callees, which is the order to paint in */
    size_t count, capacity;
    struct slices slices;
};

static bool is_wide(struct box box)
{
    return box.width > box.height;
}

/* A box that is wider than tall is cut vertically, and any other horizontally. */
static struct box part_of(struct box box, bool cuts_vertically, double from, double length)
{
    return cuts_vertically ? (struct box){box.x + from, box.y, length, box.height}
                           : (struct box){box.x, box.y + from, box.width, length};
}

/* A tall cell that is too narrow for a name keeps its left side for it, and not its top. */
static bool has_side_header(struct box box)
{
    return box.width < TOP_HEADER_LEAST && box.height > 2 * box.width;
}

/* The room for a cell's callees. It is empty where the cell is too small to show any. */
static struct box inner_box(struct box box)
{
    const double left = has_side_header(box) ? HEADER : MARGIN;
    const double top = has_side_header(box) ? MARGIN : HEADER;
    const struct box inner = {box.x + left, box.y + top, box.width - left - MARGIN,
                              box.height - top - MARGIN};
    return box.width < LABEL_LEAST || inner.height < THINNEST ? (struct box){0} : inner;
}

/* A name keeps to the header of a cell that is divided, and otherwise turns if that helps. */
static struct label place_name(struct box box, const char *name, bool is_divided)
{
    const struct label level = {
        {box.x + PADDING, box.y + BASELINE}, box.width - 2 * PADDING, FONT_SMALL};
    const struct label turned = {
        {box.x + (is_divided ? BASELINE : box.width / 2 + 4), box.y + PADDING},
        box.height - 3 * PADDING,
        FONT_SMALL,
        ANCHOR_END,
        true};
    if (is_divided)
        return has_side_header(box) ? turned : level;
    return label_width(FONT_SMALL, name) > level.room && turned.room > level.room ? turned : level;
}

static void draw_name(const struct map *map, const struct cell *cell, bool has_callees)
{
    const struct box box = cell->box;
    const char *name = call_scene_name(map->scene, cell->call);
    const struct label label = place_name(box, name, has_callees && inner_box(box).width > 0);
    if (fmin(box.width, box.height) < LINE_LEAST || !call_name_is_legible(name, label.room))
        return;
    const double total = map->scene->calls[cell->call].total;
    char *full = xformat("%s · %s", name, number_human(total, map->scene->tree->unit).text);
    label_draw(map->svg, label, label_width(FONT_SMALL, full) <= label.room ? full : name);
    free(full);
}

static void draw_own(const struct map *map, const struct cell *cell, struct box box)
{
    const double self = map->scene->calls[cell->call].self;
    char *text = xformat("self %s", number_human(self, map->scene->tree->unit).text);
    if (box.height >= HEADER && label_width(FONT_SMALL, text) + 2 * PADDING <= box.width)
        label_draw(map->svg,
                   (struct label){{box.x + box.width / 2, box.y + box.height / 2 + 4},
                                  .font = FONT_SMALL,
                                  .anchor = ANCHOR_MIDDLE,
                                  .classes = "own"},
                   text);
    free(text);
}

/* Queues as many of `calls` as make a strip of roughly square cells, and takes it off `room`. */
static size_t add_strip(struct map *map, const uint32_t *calls, size_t count, double area_per_cost,
                        struct box *room)
{
    const bool wide = is_wide(*room);
    const double side = wide ? room->height : room->width;
    double thickness = 0;
    size_t taken = 0;
    while (taken < count && thickness * (double)taken < side)
        thickness += area_per_cost * map->scene->calls[calls[taken++]].total / side;
    if (thickness < THINNEST)
        return 0;
    const struct box strip = part_of(*room, wide, 0, thickness);
    double from = 0;
    for (size_t i = 0; i < taken; i++) {
        const double length = area_per_cost * map->scene->calls[calls[i]].total / thickness;
        *ARRAY_PUSH(map->cells, map->count, map->capacity) =
            (struct cell){calls[i], part_of(strip, !wide, from, length)};
        from += length;
    }
    *room = part_of(*room, wide, thickness, (wide ? room->width : room->height) - thickness);
    return taken;
}

/*
 * Many small callees, such as a program's symbols, would leave one large grey box. Lays them out in
 * `room`, which shrinks, and returns whether any are left.
 */
static bool tile_rest(struct map *map, uint32_t caller, double area_per_cost, struct box *room)
{
    const struct scene_call *calls = map->scene->calls;
    uint32_t *tiles = xcalloc(calls[caller].end - caller, sizeof(*tiles));
    size_t count = 0;
    size_t sliced = 0;
    bool hides_calls = calls[caller].is_pruned;
    for (uint32_t i = caller + 1; i < calls[caller].end; i = calls[i].end) {
        if (sliced < map->slices.count && map->slices.items[sliced].call == i)
            sliced++;
        else if (calls[i].rank < map->rank_limit &&
                 area_per_cost * calls[i].total >= TILE_AREA_LEAST)
            tiles[count++] = i;
        else
            hides_calls = true;
    }
    size_t done = 0;
    for (size_t taken = 1; taken && done < count; done += taken)
        taken = add_strip(map, tiles + done, count - done, area_per_cost, room);
    free(tiles);
    return hides_calls || done < count;
}

/* Queues the callees that there is room for, and returns whether any are left. */
static bool subdivide(struct map *map, const struct cell *cell)
{
    const struct box box = cell->box;
    const struct box inner = inner_box(box);
    if (inner.width == 0)
        return true;
    const bool wide = is_wide(box);
    const double leaf_width =
        map->scene->calls[cell->call].leaves == 1 ? LABEL_WIDTH : LABEL_LEAST - 2 * MARGIN;
    const struct slicing slicing = {.length = wide ? inner.width : inner.height,
                                    .thinnest = THINNEST,
                                    .per_leaf = wide ? leaf_width : 0,
                                    .per_call = wide ? 2 * MARGIN : HEADER + MARGIN,
                                    .rank_limit = map->rank_limit};
    struct slices *slices = &map->slices;
    slices_cut(slices, map->scene, cell->call, slicing);
    for (size_t i = 0; i < slices->count; i++) {
        const struct slice *slice = &slices->items[i];
        *ARRAY_PUSH(map->cells, map->count, map->capacity) = (struct cell){
            slice->call, part_of(inner, wide, slice->from, slice->length), slice->is_enlarged};
    }
    const double total = map->scene->calls[cell->call].total;
    struct box rest = part_of(inner, wide, slices->rest_from, slices->own_from - slices->rest_from);
    bool hides_calls = slices->hides_calls;
    if (hides_calls && total > 0 && fmin(rest.width, rest.height) >= TILED_REST_LEAST)
        hides_calls = tile_rest(map, cell->call, inner.width * inner.height / total, &rest);
    if (hides_calls && fmin(rest.width, rest.height) >= 1)
        svg_rect(map->svg, "rest", rest);
    draw_own(map, cell, part_of(inner, wide, slices->own_from, slicing.length - slices->own_from));
    return hides_calls;
}

static void draw_cell(struct map *map, struct cell cell)
{
    const struct scene_call *call = &map->scene->calls[cell.call];
    char classes[48];
    snprintf(classes, sizeof(classes), "cell heat%ld%s",
             lround(call_scene_share(map->scene, call->total) * HEAT_STEPS),
             cell.is_enlarged ? " enlarged" : "");
    call_cell_open(map->svg, map->scene, cell.call, cell.box, classes);
    const bool has_callees = call->end > cell.call + 1 || call->is_pruned;
    draw_name(map, &cell, has_callees);
    if (has_callees && subdivide(map, &cell))
        call_cell_mark(map->svg, cell.box);
    svg_close(map->svg);
}

void treemap_draw_cells(struct svg *svg, const struct call_scene *scene, struct box box,
                        uint32_t rank_limit)
{
    struct map map = {svg, scene, rank_limit};
    svg_open_region(svg, "cells", box);
    draw_cell(&map, (struct cell){0, box});
    for (size_t i = 0; i < map.count; i++)
        draw_cell(&map, map.cells[i]);
    svg_close(svg);
    free(map.slices.items);
    free(map.cells);
}

void treemap_draw_key(struct svg *svg, struct point start)
{
    struct label label = {start, .font = FONT_SMALL, .classes = "muted"};
    label_draw(svg, label, "0%");
    label.at.x += label_width(FONT_SMALL, "0%") + PADDING;
    for (int step = 0; step <= HEAT_STEPS; step++) {
        char classes[32];
        snprintf(classes, sizeof(classes), "ramp heat%d", step);
        svg_rect(svg, classes, (struct box){label.at.x, start.y - 10, KEY_STEP, 12});
        label.at.x += KEY_STEP;
    }
    label.at.x += PADDING;
    label_draw(svg, label, "100% of the root");
}
