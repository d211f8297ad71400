/*
 * Whole elements, written through the writer. Their look comes from `classes` (see style.css).
 * Coordinates are pixels from the top left.
 */
#ifndef PERF_SVG_SHAPES_H
#define PERF_SVG_SHAPES_H

#include "svg/writer.h"

struct point {
    double x, y;
};

struct box {
    double x, y, width, height;
};

void svg_line(struct svg *svg, const char *classes, struct point from, struct point to);
void svg_circle(struct svg *svg, const char *classes, struct point centre, double radius);
void svg_rect(struct svg *svg, const char *classes, struct box box);
void svg_rounded_rect(struct svg *svg, const char *classes, struct box box, double radius);
void svg_outline(struct svg *svg, const char *classes, const char *steps);
/* The attributes x, y, width and height, for an element that needs more than svg_rect gives. */
void svg_box_attributes(struct svg *svg, struct box box);

/* What a browser shows on hovering over the open element. */
void svg_tooltip(struct svg *svg, const char *text);
/* Opens a group that shows only what lies inside `box`. */
void svg_open_clipped(struct svg *svg, struct box box);

/* An outline in the making. Start from `struct svg_path path = {svg};`. */
struct svg_path {
    struct svg *svg;
    struct buffer steps;
    bool is_pen_down;
};

/* Draws to a point, or moves there at the start and after svg_path_lift. */
void svg_path_to(struct svg_path *path, struct point point);
void svg_path_lift(struct svg_path *path);
/* Adds a stroke through the points, with its corners rounded. */
void svg_path_route(struct svg_path *path, const struct point *points, size_t count);
#define SVG_PATH_ROUTE(path, ...) \
    svg_path_route(path, (struct point[]){__VA_ARGS__}, COUNT_OF(((struct point[]){__VA_ARGS__})))
/* Writes the path unless it is empty, and frees it. */
void svg_path_end(struct svg_path *path, const char *classes);

#endif
