#include "profile/spread.h"

#include <stdlib.h>

#include "util/order.h"

static double least_counted_size(const struct series *series, double *scratch)
{
    memcpy(scratch, series->sizes, series->count * sizeof(*scratch));
    return order_quantile(scratch, series->count,
                          series_is_dense(series) ? SIZE_MEDIANS_DENSE_SHARE : 1);
}

struct spread series_spread(const struct series *series)
{
    double *values = xcalloc(series->count, sizeof(*values));
    const double least = series->sizes ? least_counted_size(series, values) : 0;
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (!series->sizes || series->sizes[i] >= least)
            values[count++] = series->values[i];
    struct spread spread;
    spread.min = order_quantile(values, count, 0);
    spread.lower_quartile = order_quantile(values, count, 0.25);
    spread.median = order_quantile(values, count, 0.5);
    spread.upper_quartile = order_quantile(values, count, 0.75);
    spread.max = order_quantile(values, count, 1);
    free(values);
    return spread;
}

static void keep_only_class(struct growth *growth)
{
    struct growth kept = {0};
    memcpy(kept.class_name, growth->class_name, sizeof(kept.class_name));
    growth_clear(growth);
    *growth = kept;
}

void series_condense(struct series *series)
{
    enum { QUARTILES = 5, MOST = QUARTILES + SIZE_MEDIANS_MAX };
    keep_only_class(&series->growth);
    if (!series->count)
        return;
    struct size_median points[SIZE_MEDIANS_MAX];
    const size_t point_count = series_size_medians(points, series);
    const struct spread spread = series_spread(series);
    /* Five values are their own quartiles. */
    double values[MOST] = {spread.min, spread.lower_quartile, spread.median, spread.upper_quartile,
                           spread.max};
    double sizes[MOST];
    const size_t count = QUARTILES + point_count - 1;
    for (size_t i = 0; i < count; i++) {
        const struct size_median *point = &points[i < QUARTILES ? 0 : i - QUARTILES + 1];
        sizes[i] = point->size;
        values[i] = i < QUARTILES ? values[i] : point->median;
    }
    const struct series few = {
        .values = values, .sizes = series->sizes ? sizes : NULL, .count = count};
    series_copy_samples(series, &few);
}
