/*
 * Samples as every fit takes them: finite sizes and values in any order, with the logarithms that
 * several fits share. The sizes and values are borrowed, and must outlive the points.
 */
#ifndef PERF_STATS_POINTS_H
#define PERF_STATS_POINTS_H

#include <stddef.h>

struct points {
    const double *sizes;
    const double *values;
    double *log_sizes;  /* NaN where the size is not positive */
    double *log_values; /* likewise */
    size_t count;
};

void points_init(struct points *points, const double *sizes, const double *values, size_t count);
void points_free(struct points *points);

#endif
