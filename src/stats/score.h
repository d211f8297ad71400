/*
 * How well one growth class explains some bins. The class's curve is a + b*f(n) with a, b >= 0,
 * fitted for relative error and robustly, so that every size has an equal say and no bin a veto.
 */
#ifndef PERF_STATS_SCORE_H
#define PERF_STATS_SCORE_H

#include "stats/bins.h"
#include "stats/model.h"

struct score {
    const struct model_kind *kind;
    double loss;        /* lower is better; infinite when the class cannot apply to these sizes */
    double fixed;       /* a: the cost that does not depend on the size */
    double first, last; /* the curve at the first and the last bin */
};

/* There must be a bin, and all values must be positive. The loss includes no handicap. */
struct score score_class(const struct model_kind *kind, const struct bins *bins);

#endif
