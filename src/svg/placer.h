/*
 * Puts small labels beside points, so that they cover neither one another nor what is reserved.
 * Start from `struct placer placer = {area};`, and place the labels that matter most first.
 */
#ifndef PERF_SVG_PLACER_H
#define PERF_SVG_PLACER_H

#include "svg/label.h"

struct placer {
    struct box area; /* labels stay inside it */
    struct box *taken;
    size_t count, capacity;
};

void placer_reserve(struct placer *placer, struct box box);
void placer_reserve_dot(struct placer *placer, struct point centre, double radius);
void placer_reserve_line(struct placer *placer, struct point from, struct point to);
/* Draws `text` near `point` and returns true, unless there is no room. */
bool placer_draw(struct svg *svg, struct placer *placer, struct point point, enum font font,
                 const char *text);
void placer_free(struct placer *placer);

#endif
