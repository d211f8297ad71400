/*
 * Smoothers. Each writes one value for each sample, in order of size, in near-linear time.
 *
 * A plain average of neighbours bends a growing series, at its ends and wherever sizes are uneven.
 * So averages are read off a straight line through the neighbours, which is the same thing where
 * they stand evenly on both sides. For geometric sizes that line is drawn on logarithmic axes.
 */
#ifndef PERF_STATS_SMOOTHING_H
#define PERF_STATS_SMOOTHING_H

#include "stats/sorted_samples.h"

enum smoothing_kernel {
    SMOOTHING_GAUSSIAN,
    SMOOTHING_EPANECHNIKOV,
    SMOOTHING_TRICUBE,
    SMOOTHING_UNIFORM,
};

/* A window is centred on its sample, so an even one takes one more. There must be a sample. */
void smoothing_average(double *out, const struct sorted_samples *sorted, size_t window);
/* The window narrows towards the ends, to stay centred. */
void smoothing_median(double *out, const struct sorted_samples *sorted, size_t window);
/* `bandwidth` is the kernel's reach to each side, as a share of the size range; 0 chooses one. */
void smoothing_kernel(double *out, const struct sorted_samples *sorted,
                      enum smoothing_kernel kernel, double bandwidth);

#endif
