/*
 * Scales map values to pixels. Gather the values' extent, make a scale around it, then give it its
 * pixels:
 *
 *     struct extent extent = {0};
 *     extent_add(&extent, values, count);
 *     struct scale scale = scale_around(&extent, SCALE_LOG);
 *     scale.start = left, scale.end = right;
 *
 * A log scale has no place for zero and below, so where the data has any it sets a strip aside for
 * them at its start.
 */
#ifndef PERF_SVG_SCALE_H
#define PERF_SVG_SCALE_H

#include <stdbool.h>
#include <stddef.h>

struct extent {
    size_t count;
    double min, max;
    double min_positive; /* 0 if no value is positive */
    bool has_fractions;
};

/* Values must be finite. */
void extent_add(struct extent *extent, const double *values, size_t count);
/* The largest value over the smallest positive one; 1 if there is none, or if any is negative. */
double extent_ratio(const struct extent *extent);
/* Whether half of the values or more lie in the lowest `share` of their extent. */
bool extent_is_crowded(const struct extent *extent, const double *values, size_t count,
                       double share);

enum scale_kind { SCALE_LINEAR, SCALE_LOG };

enum scale_strip { STRIP_NONE, STRIP_ZEROS, STRIP_NEGATIVES /* and zeros */ };

enum { SCALE_STRIP_PIXELS = 24 };

struct scale {
    enum scale_kind kind;
    double low, high;  /* values; low < high */
    double start, end; /* their pixels; start > end on a vertical axis */
    enum scale_strip strip;
    bool is_whole; /* the data has no fractions, so ticks have none */
};

/* Covers the extent with a margin, except below zero. Linear if no value is positive. */
struct scale scale_around(const struct extent *extent, enum scale_kind kind);

/* The pixel of a value, which may lie outside the scale, but is always one that can be drawn. */
double scale_place(const struct scale *scale, double value);
/* The pixel of `low`: the start, or the end of the strip. */
double scale_low_pixel(const struct scale *scale);
/* The value that lies `share` (0 to 1) of the way between two others, as the eye sees it. */
double scale_between(const struct scale *scale, double from, double to, double share);

#endif
