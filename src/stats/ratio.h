/*
 * The ratio of new values to old, with a confidence interval. Timings have heavy tails, so from a
 * handful of samples on, the methods go by ranks. `alpha` is the chance left on each side.
 */
#ifndef PERF_STATS_RATIO_H
#define PERF_STATS_RATIO_H

#include <stddef.h>

/* Too few samples give an interval from 0 to infinity. */
struct ratio {
    double estimate, low, high;
};

enum { RATIO_PAIRS_MAX = 1024 };

/* The chance left on each side of the intervals that are reported. */
#define RATIO_REPORTED_ALPHA 0.025

/* Of runs made in pairs: `logs` holds ln(new / old) for each, at most RATIO_PAIRS_MAX. */
struct ratio ratio_of_pairs(const double *logs, size_t count, double alpha);
/* Of the medians of two independent groups of positive values, which it reorders. */
struct ratio ratio_of_groups(double *old, size_t old_count, double *new, size_t new_count,
                             double alpha);

#endif
