/*
 * Names the growth class of exact costs, such as counts of instructions. A sum is classed by its
 * fastest-growing term, however small that still is, provided that it stands clear of the roughness
 * of the counts. It takes microseconds, so every source line can have a class.
 */
#ifndef PERF_STATS_EXACT_GROWTH_H
#define PERF_STATS_EXACT_GROWTH_H

#include <stdbool.h>
#include <stddef.h>

enum {
    EXACT_GROWTH_TERMS_MAX = 4,
    EXACT_GROWTH_SPAN_MIN = 2, /* largest size over smallest; an exponential needs less */
};

/* A curve that comes this close to the costs is their formula, and no mere trend. */
#define EXACT_GROWTH_ERROR_CLOSE 0.002

struct exact_growth {
    const char *class_name; /* static; NULL if the data supports none */
    /* The log-log slope of the fastest term at the largest size: 2 for n², a little over 1 for
     * n log n. NaN without a class. */
    double exponent;
    double error; /* how far the costs lie from the curve, as a share of them */

    /* Private: the curve. */
    const struct exact_form *form;
    double coefficients[EXACT_GROWTH_TERMS_MAX], shape, largest_size;
};

/* One cost for each size. The sizes ascend, and those that are not above 0 are left out. */
struct exact_growth exact_growth_find(const double *sizes, const double *costs, size_t count);
/* The cost on the curve at any size above 0. NaN without a class; it may be infinite. */
double exact_growth_predict(const struct exact_growth *growth, double size);
/* The part of that cost which is due to the fastest term. */
double exact_growth_predict_fastest(const struct exact_growth *growth, double size);
/* Whether it grows clearly faster than n log n. */
bool exact_growth_is_superlinear(const struct exact_growth *growth);
/* What a factor of log n adds to the exponent at this size. */
double exact_growth_slope_of_log(double size);

#endif
