#include "svg/scale.h"

#include <float.h>
#include <math.h>

#include "util/number.h"

#define MARGIN 0.04
/* Below these spans, doubles cannot tell the ticks apart. */
#define RELATIVE_SPAN_MIN 1e-12
#define SPAN_MIN 1e-300
/* How many of its own lengths beyond a scale a pixel may lie. */
#define OVERSHOOT_MAX 100.0

void extent_add(struct extent *extent, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++, extent->count++) {
        const double value = values[i];
        if (!extent->count || value < extent->min)
            extent->min = value;
        if (!extent->count || value > extent->max)
            extent->max = value;
        if (value > 0 && (extent->min_positive == 0 || value < extent->min_positive))
            extent->min_positive = value;
        extent->has_fractions |= !number_is_whole(value);
    }
}

double extent_ratio(const struct extent *extent)
{
    return extent->min < 0 || extent->min_positive == 0 ? 1 : extent->max / extent->min_positive;
}

bool extent_is_crowded(const struct extent *extent, const double *values, size_t count,
                       double share)
{
    const double limit = extent->min * (1 - share) + extent->max * share;
    size_t below = 0;
    for (size_t i = 0; i < count; i++)
        below += values[i] <= limit;
    return below * 2 >= count;
}

static struct scale linear_around(const struct extent *extent)
{
    const double size = fmax(fabs(extent->min), fabs(extent->max));
    double margin = extent->max * MARGIN - extent->min * MARGIN;
    if (margin <= fmax(size * RELATIVE_SPAN_MIN, SPAN_MIN))
        margin = size > SPAN_MIN ? size / 10 : 1;
    const double least = extent->min >= 0 ? 0 : -DBL_MAX;
    return (struct scale){.kind = SCALE_LINEAR,
                          .low = fmax(extent->min - margin, least),
                          .high = fmin(extent->max + margin, DBL_MAX)};
}

static struct scale log_around(const struct extent *extent)
{
    const double span = log(extent->max) - log(extent->min_positive);
    const double margin = span > 1e-9 ? exp(span * MARGIN) : 2;
    struct scale scale = {.kind = SCALE_LOG,
                          .low = fmax(extent->min_positive / margin, DBL_MIN),
                          .high = fmin(fmax(extent->max * margin, 2 * SPAN_MIN), DBL_MAX)};
    if (extent->min <= 0)
        scale.strip = extent->min < 0 ? STRIP_NEGATIVES : STRIP_ZEROS;
    return scale;
}

struct scale scale_around(const struct extent *extent, enum scale_kind kind)
{
    struct scale scale =
        kind == SCALE_LOG && extent->min_positive > 0 ? log_around(extent) : linear_around(extent);
    scale.is_whole = !extent->has_fractions;
    return scale;
}

double scale_low_pixel(const struct scale *scale)
{
    return scale->start +
           (scale->strip ? copysign(SCALE_STRIP_PIXELS, scale->end - scale->start) : 0);
}

/* Halves, so that the difference of any two is finite. */
static double straighten(const struct scale *scale, double value)
{
    return scale->kind == SCALE_LOG ? log(value > DBL_MIN ? value : DBL_MIN) : value / 2;
}

double scale_place(const struct scale *scale, double value)
{
    const double first = scale_low_pixel(scale);
    if (scale->strip && value <= 0)
        return (scale->start + first) / 2;
    const double low = straighten(scale, scale->low);
    const double share = (straighten(scale, value) - low) / (straighten(scale, scale->high) - low);
    return first + fmin(fmax(share, -OVERSHOOT_MAX), OVERSHOOT_MAX) * (scale->end - first);
}

double scale_between(const struct scale *scale, double from, double to, double share)
{
    if (scale->kind == SCALE_LOG)
        return pow(from, 1 - share) * pow(to, share);
    return from * (1 - share) + to * share;
}
