/* The verdict on one series: its class and runner-up, with notes and warnings in plain words. */
#ifndef PERF_REGRESSION_VERDICT_H
#define PERF_REGRESSION_VERDICT_H

#include "profile/profile.h"
#include "stats/bins.h"
#include "stats/model.h"

/* Which cost at each size is judged. */
enum statistic { STATISTIC_TYPICAL, STATISTIC_MEAN, STATISTIC_MAX };

/* The bins of some of a series' points. */
void verdict_bin_points(struct bins *out, const struct series *series, const struct points *points,
                        enum statistic statistic);
/*
 * `points` are the series' own, and `profile` holds it. Fills all of its growth but the models, and
 * gives the bins that were judged.
 */
void verdict_judge(struct bins *bins, struct series *series, const struct profile *profile,
                   const struct points *points, struct model_set models, enum statistic statistic);

#endif
