/* One group, drawn: as lines over the sizes, or as rows where there are no sizes. */
#ifndef PERF_VIEWS_ABSOLUTE_CANVAS_H
#define PERF_VIEWS_ABSOLUTE_CANVAS_H

#include "views/absolute/crossings.h"

struct canvas {
    const struct series_group *group;
    struct plot plot; /* without its pixels */
    struct crossings crossings;
    size_t cloud_bytes; /* for all its samples */
};

/* The height of what stands around the plot: the legend, and the list of crossings. */
double lines_trim(const struct canvas *canvas, double width);
void lines_draw(struct svg *svg, const struct canvas *canvas, struct box box);

/* The least height. */
double rows_height(const struct canvas *canvas);
void rows_draw(struct svg *svg, const struct canvas *canvas, struct box box);

/* A median's dot, whose tooltip has its figures. */
void canvas_draw_level(struct svg *svg, const struct group_member *member,
                       const struct level *level, struct point at);

#endif
