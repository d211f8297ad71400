/* Edges that turn round corners. */
#ifndef PERF_PICTURE_ROUTE_H
#define PERF_PICTURE_ROUTE_H

#include "svg/shapes.h"

/* Adds a stroke through the points, with its corners rounded. */
void route_add(struct svg_path *path, const struct point *points, size_t count);

#define ROUTE_ADD(path, ...) \
    route_add(path, (struct point[]){__VA_ARGS__}, COUNT_OF(((struct point[]){__VA_ARGS__})))

#endif
