/*
 * Names the growth class of binned samples. The highest r² is no guide to it: outliers and the
 * largest sizes decide r², and a model with more coefficients always wins.
 *
 *     bins_make(&bins, &points, BAND_TYPICAL_COST);
 *     const struct growth_verdict verdict = growth_classify(&bins, MODEL_SET_ALL);
 */
#ifndef PERF_STATS_GROWTH_H
#define PERF_STATS_GROWTH_H

#include "stats/exact_growth.h"
#include "stats/score.h"

enum {
    GROWTH_SIZES_MIN = 3, /* every class passes through two points */
    GROWTH_SPAN_MIN = 10, /* largest size over smallest; under it, too many verdicts are wrong */
};

/* Why there is no class, or why not to rely on it. */
enum growth_doubt {
    GROWTH_NO_DOUBT,
    GROWTH_FEW_SIZES,    /* no class */
    GROWTH_NOT_POSITIVE, /* no class: too few values are above zero */
    GROWTH_NO_CANDIDATE, /* no class: none of those offered can apply */
    GROWTH_ERRATIC,      /* no class: the values follow no curve */
    GROWTH_NARROW_SPAN,
    GROWTH_FIXED_COST,  /* it outweighs the growing part, even at the largest size */
    GROWTH_SLIGHT_RISE, /* constant, but it may be the start of growth */
    GROWTH_FALLING,     /* the class is constant only because none shrinks */
};

struct growth_verdict {
    const struct model_kind *winner;    /* or NULL */
    const struct model_kind *runner_up; /* or NULL */
    enum growth_doubt doubt;
    struct jump jump;          /* in the winner's cost per step, if it is large enough to mention */
    double exponent;           /* as in stats/exact_growth.h; NaN without a winner */
    struct exact_growth exact; /* it has a class only if the winner is that one */
};

/* Chooses among the classes in `candidates`. */
struct growth_verdict growth_classify(const struct bins *bins, struct model_set candidates);

#endif
