/*
 * Samples lined up by size, with the runs of one size in the order that they were taken. Samples
 * without sizes stand in the order of their runs, and their "sizes" count from 1.
 */
#ifndef PERF_STATS_SORTED_SAMPLES_H
#define PERF_STATS_SORTED_SAMPLES_H

#include <stddef.h>

struct sorted_samples {
    double *sizes;
    double *values;
    size_t *origins; /* where each sample stood before */
    size_t count;
};

/* `sizes` may be NULL. */
void sorted_samples_init(struct sorted_samples *sorted, const double *sizes, const double *values,
                         size_t count);
/* The first sample after `start` that has another size, or the count. */
size_t sorted_samples_next_size(const struct sorted_samples *sorted, size_t start);
/* The logarithm of a sample's size; of its distance from the least, if that is not positive. */
double sorted_samples_log_size(const struct sorted_samples *sorted, size_t at);
/* Where `width` samples around `at` start, moved inwards at the ends. They must fit. */
size_t sorted_samples_window_start(const struct sorted_samples *sorted, size_t at, size_t width);
void sorted_samples_free(struct sorted_samples *sorted);

#endif
