/*
 * Samples in a plot. A few are a dot each. Many are shaded by how they crowd, and those that stand
 * alone stay dots, so that the file is small and no outlier is lost.
 */
#ifndef PERF_SVG_CLOUD_H
#define PERF_SVG_CLOUD_H

#include "svg/plot.h"

/* What all the clouds of a picture may take together, once as drawn and once more as data. */
enum { CLOUD_PICTURE_BYTES = 440 * 1000 };

struct cloud {
    const double *x, *y;
    size_t count;
    size_t byte_budget; /* it gets coarser to stay within about this */
};

bool cloud_is_shaded(const struct cloud *cloud);
/* The plot's scales must cover the samples. `classes` gives the colour. */
void cloud_draw(struct svg *svg, const struct plot *plot, const struct cloud *cloud,
                const char *classes);
/* Writes what cloud.js reads: every sample if they fit, and else the outliers and counts. */
void cloud_write(struct json *json, const char *key, const struct cloud *cloud);

#endif
