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

/* Two at a time, because each comparison with one bound would wait for the last. */
static void widen_bounds(struct extent *extent, const double *values, size_t count)
{
    double min = extent->min;
    double max = extent->max;
    for (size_t i = 0; i < count; i += 2) {
        const double one = values[i];
        const double other = values[i + 1 < count ? i + 1 : i];
        const double lesser = one < other ? one : other;
        const double greater = one > other ? one : other;
        min = lesser < min ? lesser : min;
        max = greater > max ? greater : max;
    }
    extent->min = min;
    extent->max = max;
}

void extent_add_bounds(struct extent *extent, const double *values, size_t count)
{
    if (count && !extent->count)
        extent->min = extent->max = *values;
    extent->count += count;
    widen_bounds(extent, values, count);
    if (extent->min > 0)
        extent->min_positive = extent->min;
    for (size_t i = 0; i < count && extent->min <= 0; i++)
        if (values[i] > 0 && (extent->min_positive == 0 || values[i] < extent->min_positive))
            extent->min_positive = values[i];
}

void extent_add(struct extent *extent, const double *values, size_t count)
{
    extent_add_bounds(extent, values, count);
    size_t whole = 0;
    while (whole < count && number_is_whole(values[whole]))
        whole++;
    extent->has_fractions = extent->has_fractions || whole < count;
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

void scale_place_all(double *pixels, const struct scale *scale, const double *values, size_t count)
{
    const double first = scale_low_pixel(scale);
    const double length = scale->end - first;
    const double low = straighten(scale, scale->low);
    const double span = straighten(scale, scale->high) - low;
    for (size_t i = 0; i < count; i++) {
        /* Not fmin and fmax, which are calls. */
        double share = (straighten(scale, values[i]) - low) / span;
        share = share > -OVERSHOOT_MAX ? share : -OVERSHOOT_MAX;
        share = share < OVERSHOOT_MAX ? share : OVERSHOOT_MAX;
        pixels[i] =
            scale->strip && values[i] <= 0 ? (scale->start + first) / 2 : first + share * length;
    }
}

double scale_place(const struct scale *scale, double value)
{
    double pixel;
    scale_place_all(&pixel, scale, &value, 1);
    return pixel;
}

double scale_between(const struct scale *scale, double from, double to, double share)
{
    if (scale->kind == SCALE_LOG)
        return pow(from, 1 - share) * pow(to, share);
    return from * (1 - share) + to * share;
}
