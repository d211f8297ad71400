#include "views/scatter/residuals.h"

#include <math.h>
#include <stdlib.h>

#include "util/order.h"

void residuals_init(struct residuals *residuals, const struct series *series, const double *x,
                    const struct legend *legend)
{
    *residuals = (struct residuals){xcalloc(series->count, sizeof(*residuals->x)),
                                    xcalloc(series->count, sizeof(*residuals->y))};
    const double median = series->sizes ? NAN : order_median(series->values, series->count);
    for (size_t i = 0; i < series->count; i++) {
        const double residual =
            series->values[i] - (series->sizes ? legend_expect(legend, x[i]) : median);
        if (!isfinite(residual))
            continue;
        residuals->x[residuals->count] = x[i];
        residuals->y[residuals->count++] = residual;
    }

    struct extent extent = {0};
    extent_add(&extent, residuals->y, residuals->count);
    const double reach = fmax(fabs(extent.min), fabs(extent.max));
    extent_add(&extent, (double[]){-reach, reach}, 2);
    residuals->axis = (struct axis){scale_around(&extent, SCALE_LINEAR), "residual", series->unit};
    residuals->axis.scale.low = -residuals->axis.scale.high;
}

void residuals_free(struct residuals *residuals)
{
    free(residuals->x);
    free(residuals->y);
    *residuals = (struct residuals){0};
}
