/*
 * Orders the growth classes by how well each explains some bins, and how little it must assume to
 * do so. A class may assume a fixed cost, a subtracted one, or one jump in the cost per step, and
 * pays for each. Costs are in units of log-likelihood: a lead of 1 is odds of e to 1.
 */
#ifndef PERF_STATS_RANKING_H
#define PERF_STATS_RANKING_H

#include "stats/score.h"

struct rank {
    struct score score; /* the class's cheapest explanation */
    double cost;
};

struct ranking {
    struct rank items[MODEL_KIND_COUNT]; /* cheapest first; of equals, the slower-growing */
    size_t count;
};

/* There must be three bins, all positive. Classes that cannot apply to the sizes are left out. */
struct ranking ranking_make(const struct bins *bins, struct model_set candidates);
/* The share of `value` that is fixed cost. 0 up to a logarithm, for which a large one is normal. */
double ranking_fixed_share(const struct score *score, double value);

#endif
