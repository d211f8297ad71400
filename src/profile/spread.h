/* How the samples behind a series' value lie: those at its largest size, if it has sizes. */
#ifndef PERF_PROFILE_SPREAD_H
#define PERF_PROFILE_SPREAD_H

#include "profile/series.h"

struct spread {
    double min, lower_quartile, median, upper_quartile, max;
};

/* The series has samples. */
struct spread series_spread(const struct series *series);

/*
 * Replaces the samples by the few that give the same spread and the same series_size_medians, and
 * drops all of the growth but its class.
 */
void series_condense(struct series *series);

#endif
