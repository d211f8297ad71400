/*
 * The curve of one growth class through binned samples: a + b*f(n) with a, b >= 0, fitted for
 * relative error and deaf to outliers. Unlike a least-squares model it follows the small sizes as
 * closely as the large ones, so it is what we draw, extend and compare between parts of a range.
 */
#ifndef PERF_STATS_TREND_H
#define PERF_STATS_TREND_H

#include "stats/bins.h"
#include "stats/model.h"

enum { TREND_BINS_MAX = 4 * BINS_MAX };

/* Bins with positive sizes and values, smallest size first; at least one. */
struct trend_data {
    const struct bin *bins;
    size_t count; /* at most TREND_BINS_MAX */
    double noise; /* the usual distance of a bin from its curve, as a logarithm */
};

/* fixed + rise * f(n) / f(size) */
struct trend {
    const struct model_kind *kind;
    double fixed, rise, size;
    double shape; /* an exponential's ln base, a power's exponent, or a lower term's weight */
    double loss;  /* the sum of trend_loss over the bins; infinite if the class cannot apply */
};

/* Takes the bins after the last one that is not positive, and estimates their noise. */
struct trend_data trend_data_of(const struct bin *bins, size_t count);

struct trend trend_fit(const struct model_kind *kind, const struct trend_data *data);
/* Also allows a term of the next lower order, as in n² + 100n or n ln n - n. */
struct trend trend_fit_loosely(const struct model_kind *kind, const struct trend_data *data);

/* May overflow, and far below the fitted sizes a logarithm turns negative. */
double trend_at(const struct trend *trend, double n);
/* How unlikely `value` is where `expected` was due, as a negative log-likelihood. It is bounded. */
double trend_loss(double value, double expected, double noise);

#endif
