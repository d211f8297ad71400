#include "stats/points.h"

#include <math.h>
#include <stdlib.h>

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
