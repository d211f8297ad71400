/*
 * A plot: two axes around an area for data. Give each axis its scale, title and unit, call
 * plot_place, and draw the axes and then the data.
 */
#ifndef PERF_SVG_PLOT_H
#define PERF_SVG_PLOT_H

#include "svg/scale.h"
#include "svg/shapes.h"
#include "util/json.h"

struct axis {
    struct scale scale;
    const char *title; /* "wall time"; the unit is added. NULL leaves the axis to the view */
    const char *unit;  /* of the values: ns, B, count, ... */
};

struct plot {
    struct axis x, y;
    struct box area; /* set by plot_place */
};

/* Fits the plot, labels and all, into `box`, and gives the scales their pixels. */
void plot_place(struct plot *plot, struct box box);
/* The grid, ticks, labels and titles. */
void plot_draw_axes(struct svg *svg, const struct plot *plot);
/* Writes a placed axis for plot.js. `values` are those that its scale was made around. */
void plot_write_axis(struct json *json, const char *key, const struct axis *axis,
                     const double *values, size_t count);

struct point plot_point(const struct plot *plot, double x, double y);

/* y = function(x, context). */
struct curve {
    double (*function)(double x, const void *context);
    const void *context;
    double from, to;
};

/* Draws the part of a curve that lies in the plot, with gaps where it is undefined. */
void plot_draw_curve(struct svg *svg, const struct plot *plot, const struct curve *curve,
                     const char *classes);

#endif
