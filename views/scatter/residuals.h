/* How far each sample lies from the curve that a panel draws first, or from the median. */
#ifndef PERF_VIEWS_SCATTER_RESIDUALS_H
#define PERF_VIEWS_SCATTER_RESIDUALS_H

#include "views/scatter/legend.h"

struct residuals {
    double *x, *y;
    size_t count; /* samples that no curve covers are left out */
    struct axis axis;
};

/* `x` holds the series' sizes, or what stands in for them. */
void residuals_init(struct residuals *residuals, const struct series *series, const double *x,
                    const struct legend *legend);
void residuals_free(struct residuals *residuals);

#endif
