/*
 * Finds the samples that are far from others of like size: from the other runs of the same size,
 * or else from a robust line through the neighbouring sizes. Growth and steps are no outliers.
 */
#ifndef PERF_STATS_OUTLIERS_H
#define PERF_STATS_OUTLIERS_H

#include <stdbool.h>
#include <stddef.h>

/* Sets one flag for each sample. `sizes` may be NULL, which makes all of them runs of one size. */
void outliers_find(bool *is_outlier, const double *sizes, const double *values, size_t count);

#endif
