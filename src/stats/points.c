#include "stats/points.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sorted_samples.h"
#include "util/alloc.h"

static double *logarithms_of(const double *numbers, size_t count)
{
    double *logarithms = xrealloc(NULL, count, sizeof(*logarithms));
    for (size_t i = 0; i < count; i++)
        logarithms[i] = numbers[i] > 0 ? log(numbers[i]) : NAN;
    return logarithms;
}

void points_init(struct points *points, const double *sizes, const double *values, size_t count)
{
    *points = (struct points){
        .sizes = sizes,
        .values = values,
        .log_sizes = logarithms_of(sizes, count),
        .log_values = logarithms_of(values, count),
        .count = count,
    };
}

void points_free(struct points *points)
{
    free(points->log_sizes);
    free(points->log_values);
    *points = (struct points){0};
}

void points_sort(struct points_copy *out, const struct points *points)
{
    struct sorted_samples sorted;
    sorted_samples_init(&sorted, points->sizes, points->values, points->count);
    out->sizes = sorted.sizes;
    out->values = sorted.values;
    free(sorted.origins);
    points_init(&out->points, out->sizes, out->values, points->count);
}

void points_sample(struct points_copy *out, const struct points *points, size_t count,
                   struct random *random)
{
    count = count < points->count ? count : points->count;
    out->sizes = xcalloc(count, sizeof(*out->sizes));
    out->values = xcalloc(count, sizeof(*out->values));
    for (size_t i = 0; i < count; i++) {
        const size_t start = i * points->count / count;
        const size_t chosen = start + random_below(random, (i + 1) * points->count / count - start);
        out->sizes[i] = points->sizes[chosen];
        out->values[i] = points->values[chosen];
    }
    points_init(&out->points, out->sizes, out->values, count);
}

void points_copy_free(struct points_copy *copy)
{
    points_free(&copy->points);
    free(copy->sizes);
    free(copy->values);
    *copy = (struct points_copy){0};
}

struct points points_slice(const struct points *points, size_t start, size_t end)
{
    return (struct points){points->sizes + start, points->values + start, points->log_sizes + start,
                           points->log_values + start, end - start};
}

size_t points_up_to(const struct points *sorted, double size)
{
    size_t low = 0;
    size_t high = sorted->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sorted->sizes[middle] <= size)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t points_next_size(const struct points *sorted, size_t at)
{
    size_t next = at + 1;
    while (next < sorted->count && sorted->sizes[next] == sorted->sizes[at])
        next++;
    return next;
}
