/*
 * Samples as every fit takes them: finite sizes and values in any order, with the logarithms that
 * several fits share. The sizes and values are borrowed, and must outlive the points.
 */
#ifndef PERF_STATS_POINTS_H
#define PERF_STATS_POINTS_H

#include <stddef.h>

#include "util/random.h"

struct points {
    const double *sizes;
    const double *values;
    double *log_sizes;  /* NaN where the size is not positive */
    double *log_values; /* likewise */
    size_t count;
};

void points_init(struct points *points, const double *sizes, const double *values, size_t count);
void points_free(struct points *points);

/* Points that own their sizes and values. */
struct points_copy {
    struct points points;
    double *sizes, *values;
};

/* Smallest size first. */
void points_sort(struct points_copy *out, const struct points *points);
/* `count` of the points, or all if there are no more: a random one from each equal stretch. */
void points_sample(struct points_copy *out, const struct points *points, size_t count,
                   struct random *random);
void points_copy_free(struct points_copy *copy);

/* The points from `start` up to before `end`. It borrows everything, so never free it. */
struct points points_slice(const struct points *points, size_t start, size_t end);
/* How many sorted points have at most this size. */
size_t points_up_to(const struct points *sorted, double size);
/* The first sorted point with a larger size than point `at`, or their count. */
size_t points_next_size(const struct points *sorted, size_t at);

#endif
