/*
 * Round values along a scale, with labels that never touch.
 *
 * Labels share one multiple of the unit, which belongs in the axis' title: 0.5, 1.0, 1.5 in "ms".
 * Counts have no unit to name, so each label carries its own prefix: 500, 1k, 2k.
 */
#ifndef PERF_SVG_TICKS_H
#define PERF_SVG_TICKS_H

#include "svg/scale.h"
#include "util/number.h"

enum { TICKS_MAX = 128 };

struct tick {
    double value;
    struct number_text label; /* empty for a minor tick */
};

struct ticks {
    struct tick items[TICKS_MAX];
    size_t count;
};

/* The multiple of `unit` that the labels are in. */
struct unit_scale ticks_unit(const struct scale *scale, const char *unit);

/* The scale needs its pixels. It is taken to be vertical if it starts after its end. */
void ticks_choose(struct ticks *ticks, const struct scale *scale, const char *unit);

#endif
