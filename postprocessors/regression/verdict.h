/* The verdict on one series: its class and runner-up, with notes and warnings in plain words. */
#ifndef PERF_REGRESSION_VERDICT_H
#define PERF_REGRESSION_VERDICT_H

#include "profile/profile.h"
#include "stats/model.h"
#include "stats/points.h"

/* Which cost at each size is judged. */
enum statistic { STATISTIC_TYPICAL, STATISTIC_MEAN, STATISTIC_MAX };

/* `points` are the series' own, and `profile` holds it. Fills all of its growth but the models. */
void verdict_judge(struct series *series, const struct profile *profile,
                   const struct points *points, struct model_set models, enum statistic statistic);

#endif
