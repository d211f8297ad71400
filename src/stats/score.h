/*
 * How well one growth class explains some bins. The class's curve is a + b*f(n) with a, b >= 0,
 * fitted for relative error and robustly, so that every size has an equal say and no bin a veto.
 */
#ifndef PERF_STATS_SCORE_H
#define PERF_STATS_SCORE_H

#include "stats/bins.h"
#include "stats/model.h"

/* Between two sizes each step of the work gets dearer, evenly in log n, and then stays so. */
struct jump {
    double factor; /* 0 for no jump */
    double from, to;
};

struct score {
    const struct model_kind *kind;
    double loss;        /* lower is better; infinite when the class cannot apply to these sizes */
    double fixed;       /* a: the cost that does not depend on the size */
    double first, last; /* the curve at the first and the last bin */
    struct jump jump;
};

/* There must be a bin, and all values must be positive. The loss includes no handicap. */
struct score score_class(const struct model_kind *kind, const struct bins *bins);
/* The same with a of either sign, as when an overhead was subtracted. Not for an exponential. */
struct score score_with_offset(const struct model_kind *kind, const struct bins *bins);
/*
 * The same with a jump from bin `from` to the later bin `to`. The loss is infinite if the cost does
 * not rise there. Not for an exponential.
 */
struct score score_with_jump(const struct model_kind *kind, const struct bins *bins, size_t from,
                             size_t to);
/* The loss of a curve that misses every bin by this share. */
double score_loss_at(const struct bins *bins, double residual);

#endif
