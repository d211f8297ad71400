/*
 * The plain least-squares fit of one model. Power and exponential models are fitted to the
 * logarithms of the values, and their r² is that of those. A model skips the points at which a
 * logarithm that it needs is undefined.
 */
#ifndef PERF_STATS_FIT_H
#define PERF_STATS_FIT_H

#include "stats/model.h"
#include "stats/points.h"

/* Every number in it is finite. */
struct fit {
    const struct model_kind *kind;
    double coefficients[MODEL_DEGREE_MAX + 1];
    double r2;
    double from, to; /* the sizes that were used */
};

/* False when the points do not determine the model, or doubles cannot hold its coefficients. */
bool fit_model(struct fit *out, const struct model_kind *kind, const struct points *points);
/* Quicker than one by one. A fit has no kind where its model is not chosen or cannot be fitted. */
void fit_models(struct fit out[MODEL_KIND_COUNT], struct model_set models,
                const struct points *points);

#endif
