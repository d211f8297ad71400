#include "stats/fit.h"

#include <float.h>
#include <math.h>

#include "stats/least_squares.h"

/* What arithmetic leaves of a zero, relative to the largest value. */
static const double ROUNDING_SHARE = 16 * DBL_EPSILON;
/* How far the coefficients' curve may stray from the fitted one: about a pixel of a plot. */
static const double STRAY_SHARE_MAX = 1e-3;

struct range {
    double low, high;
};

/* The points that a model can use: x is its term, and y the value or its logarithm. */
struct extent {
    struct range sizes, x, y;
};

static void range_include(struct range *range, double number)
{
    range->low = number < range->low ? number : range->low;
    range->high = number > range->high ? number : range->high;
}

/* Never 0, so that it can divide. */
static double range_width(struct range range)
{
    return range.high > range.low ? range.high - range.low : 1;
}

static double range_magnitude(struct range range)
{
    return fmax(fabs(range.low), fabs(range.high));
}

/* Like model_term_at, from the shared logarithms; NaN where it is undefined. */
static inline double term_of_point(enum model_term term, const struct points *points, size_t i)
{
    const double size = points->sizes[i];
    if (term == MODEL_TERM_LOG)
        return points->log_sizes[i];
    if (term == MODEL_TERM_SIZE_LOG && size != 0)
        return size * points->log_sizes[i];
    return size;
}

static const double *targets_of(const struct model_kind *kind, const struct points *points)
{
    return kind->form == MODEL_FORM_SUM ? points->values : points->log_values;
}

static struct extent measure_extent(const struct model_kind *kind, const struct points *points)
{
    const struct range empty = {INFINITY, -INFINITY};
    struct extent extent = {empty, empty, empty};
    const double *targets = targets_of(kind, points);
    for (size_t i = 0; i < points->count; i++) {
        const double x = term_of_point(kind->term, points, i);
        if (isunordered(x, targets[i]))
            continue;
        range_include(&extent.sizes, points->sizes[i]);
        range_include(&extent.x, x);
        range_include(&extent.y, targets[i]);
    }
    return extent;
}

/* Maps both axes to 0..1, which keeps sizes near 1e9 as exact as small ones. */
static void pose_problem(struct least_squares *out, const struct model_kind *kind,
                         const struct points *points, const struct extent *extent)
{
    const double *targets = targets_of(kind, points);
    const double x_low = extent->x.low;
    const double y_low = extent->y.low;
    const double x_scale = 1 / range_width(extent->x);
    const double y_scale = 1 / range_width(extent->y);
    least_squares_init(out, kind->degree);
    for (size_t i = 0; i < points->count; i++) {
        const double x = term_of_point(kind->term, points, i);
        if (!isunordered(x, targets[i]))
            least_squares_add(out, (x - x_low) * x_scale, (targets[i] - y_low) * y_scale);
    }
}

static void unscale(double *coefficients, const struct polynomial *scaled, size_t degree,
                    const struct extent *extent)
{
    double factor = range_width(extent->y);
    for (size_t power = 0; power <= degree; power++) {
        coefficients[power] = scaled->coefficients[power] * factor;
        factor /= range_width(extent->x);
    }
    /* From a polynomial in x - low to one in x, by Horner's scheme. */
    for (size_t done = 0; done < degree; done++)
        for (size_t power = degree; power > done; power--)
            coefficients[power - 1] -= extent->x.low * coefficients[power];
    coefficients[0] += extent->y.low;

    /* Exact counts deserve "2·n", not "1.4×10⁻¹⁴ + 2·n". */
    double negligible = ROUNDING_SHARE * range_magnitude(extent->y);
    for (size_t power = 0; power <= degree; power++) {
        if (fabs(coefficients[power]) <= negligible)
            coefficients[power] = 0;
        negligible /= range_magnitude(extent->x);
    }
}

/*
 * Whether the coefficients still describe the curve that was fitted. They do not after an overflow,
 * or when huge terms must cancel, as in a cubic over the sizes from 1e9 to 1e9 + 100.
 */
static bool is_faithful(const struct fit *fit, const struct polynomial *scaled,
                        const struct extent *extent)
{
    const struct model_kind *kind = fit->kind;
    const double allowed =
        STRAY_SHARE_MAX * range_width(extent->y) + ROUNDING_SHARE * range_magnitude(extent->y);
    const double ends[] = {fit->from, fit->to};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const double x =
            (model_term_at(kind->term, ends[i]) - extent->x.low) / range_width(extent->x);
        double y = 0;
        for (size_t power = kind->degree + 1; power-- > 0;)
            y = y * x + scaled->coefficients[power];
        const double expected = extent->y.low + y * range_width(extent->y);
        const double value = model_evaluate(kind, fit->coefficients, ends[i]);
        const double stray = (kind->form == MODEL_FORM_SUM ? value : log(value)) - expected;
        if (!isfinite(stray) || fabs(stray) > allowed)
            return false;
    }
    return isfinite(fit->r2);
}

static bool solve_problem(struct fit *out, const struct model_kind *kind,
                          const struct least_squares *problem, const struct extent *extent)
{
    struct polynomial scaled;
    if (!least_squares_solve(&scaled, problem, kind->degree))
        return false;

    *out = (struct fit){
        .kind = kind, .r2 = scaled.r2, .from = extent->sizes.low, .to = extent->sizes.high};
    unscale(out->coefficients, &scaled, kind->degree, extent);
    if (kind->form != MODEL_FORM_SUM)
        out->coefficients[0] = exp(out->coefficients[0]);
    if (kind->form == MODEL_FORM_EXPONENTIAL)
        out->coefficients[1] = exp(out->coefficients[1]);
    return is_faithful(out, &scaled, extent);
}

bool fit_model(struct fit *out, const struct model_kind *kind, const struct points *points)
{
    const struct extent extent = measure_extent(kind, points);
    struct least_squares problem;
    pose_problem(&problem, kind, points, &extent);
    return solve_problem(out, kind, &problem, &extent);
}

static bool includes(const struct model_kind *kind, const struct model_kind *other)
{
    return kind->form == other->form && kind->term == other->term && kind->degree >= other->degree;
}

void fit_models(struct fit out[MODEL_KIND_COUNT], struct model_set models,
                const struct points *points)
{
    struct model_set solved = {0};
    memset(out, 0, MODEL_KIND_COUNT * sizeof(*out));
    /* From the last, so that the cubic's pass over the points serves the lower degrees too. */
    for (size_t i = MODEL_KIND_COUNT; i-- > 0;) {
        const struct model_kind *kind = &model_kinds[i];
        if (!model_set_has(models, kind) || model_set_has(solved, kind))
            continue;
        const struct extent extent = measure_extent(kind, points);
        struct least_squares problem;
        pose_problem(&problem, kind, points, &extent);
        for (size_t j = 0; j <= i; j++) {
            const struct model_kind *other = &model_kinds[j];
            if (!model_set_has(models, other) || !includes(kind, other))
                continue;
            model_set_add(&solved, other);
            if (!solve_problem(&out[j], other, &problem, &extent))
                out[j].kind = NULL;
        }
    }
}
