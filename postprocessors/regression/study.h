/* What the parts of the regression share: one series under study, and how to record findings. */
#ifndef PERF_REGRESSION_STUDY_H
#define PERF_REGRESSION_STUDY_H

#include "postprocessors/regression/verdict.h"
#include "stats/fit.h"
#include "stats/growth.h"

struct study {
    struct growth *growth; /* holds the verdict on all points already */
    const struct series *series;
    const struct points *points;
    const struct bins *bins; /* that the verdict judged */
    struct model_set models;
    struct band band; /* the cost that is judged at each size */
    enum statistic statistic;
    size_t steps;
    uint64_t seed;
};

/* A range of sizes with its class. */
struct part {
    struct bins bins;
    const struct model_kind *kind, *runner_up; /* each may be NULL */
    struct exact_growth exact;                 /* the curve of counts, if it has a class */
    double from, to;
};

/* The whole range, with the class that the verdict gave it. */
void study_whole(struct part *out, const struct study *study);
/* Some of the points, with a class of their own. */
void study_part(struct part *out, const struct study *study, const struct points *points);

/* Fits `preferred`, or else the chosen model with the highest r². False if none can be fitted. */
bool study_fit_one(struct fit *out, const struct study *study, const struct points *points,
                   const struct model_kind *preferred);

void study_record_fit(const struct study *study, const struct fit *fit);
/* Records the curve of the part's class, and fills in the predictions for sizes above `from`. */
void study_record_part(const struct study *study, const struct part *part, double from);

#endif
