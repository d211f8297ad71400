#include "stats/fit.h"

#include <float.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

#include "stats/model.h"

/*
 * Least squares for a polynomial, by GSL's QR decomposition, in fixed memory for any number of
 * points. Keep x and y within about 0 to 1, so that their powers neither overflow nor coincide.
 *
 *     struct least_squares problem;
 *     least_squares_init(&problem, 2);
 *     least_squares_add(&problem, x, y);   // for each point
 *     if (least_squares_solve(&parabola, &problem, 2)) ...
 */

enum {
    LEAST_SQUARES_ROWS = 256,                     /* few enough to stay in the first cache level */
    LEAST_SQUARES_COLUMNS = MODEL_DEGREE_MAX + 2, /* each power of x, then y */
};

struct least_squares {
    double columns[LEAST_SQUARES_COLUMNS][LEAST_SQUARES_ROWS];
    double x[LEAST_SQUARES_ROWS]; /* its powers are filled in a block at a time */
    /* By column: what earlier blocks came to. It takes the place of a block's first rows. */
    double triangle[LEAST_SQUARES_COLUMNS][LEAST_SQUARES_COLUMNS];
    size_t column_count, row_count, triangle_rows;
};

struct polynomial {
    double coefficients[MODEL_DEGREE_MAX + 1]; /* lowest power first; unused ones are 0 */
    double r2;                                 /* 1 when y does not vary */
};

/* A column with a smaller share of its own is a blend of the others, plus rounding errors. */
static const double INDEPENDENT_SHARE_MIN = 1e-11;

static void least_squares_init(struct least_squares *problem, size_t degree)
{
    problem->column_count = degree + 2;
    problem->row_count = problem->triangle_rows = 0;
}

/* Eight sums, because each addition to one sum would wait for the last. */
static double dot_product(const double *left, const double *right)
{
    double sums[8] = {0};
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row += COUNT_OF(sums))
#pragma GCC unroll 8
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            sums[i] += left[row + i] * right[row + i];
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) +
           ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

static void subtract_multiple(double *restrict from, const double *restrict column, double factor)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row++)
        from[row] -= factor * column[row];
}

static void multiply(double *restrict out, const double *restrict left,
                     const double *restrict right)
{
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row++)
        out[row] = left[row] * right[row];
}

static void fill_block(struct least_squares *problem)
{
    const size_t kept = problem->triangle_rows;
    memset(problem->x, 0, kept * sizeof(double));
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row++)
        problem->columns[0][row] = 1;
    for (size_t column = 1; column + 1 < problem->column_count; column++)
        multiply(problem->columns[column], problem->columns[column - 1], problem->x);
    for (size_t column = 0; column < problem->column_count; column++)
        memcpy(problem->columns[column], problem->triangle[column], kept * sizeof(double));
}

/*
 * Replaces a full block by the R of its QR decomposition (modified Gram-Schmidt): a few rows with
 * the same solution and the same residual. GSL's general routines are slow on so thin a matrix.
 */
static void least_squares_condense(struct least_squares *problem)
{
    double triangle[LEAST_SQUARES_COLUMNS][LEAST_SQUARES_COLUMNS] = {0};
    const size_t count = problem->column_count;
    fill_block(problem);
    for (size_t pivot = 0; pivot < count; pivot++) {
        const double *basis = problem->columns[pivot];
        const double square = dot_product(basis, basis);
        if (!isnormal(square))
            continue;
        const double length = sqrt(square);
        triangle[pivot][pivot] = length;
        for (size_t later = pivot + 1; later < count; later++) {
            const double share = dot_product(basis, problem->columns[later]) / square;
            subtract_multiple(problem->columns[later], basis, share);
            triangle[later][pivot] = share * length;
        }
    }
    memcpy(problem->triangle, triangle, sizeof(triangle));
    problem->row_count = problem->triangle_rows = count;
}

static inline void least_squares_add(struct least_squares *problem, double x, double y)
{
    if (problem->row_count == LEAST_SQUARES_ROWS)
        least_squares_condense(problem);
    const size_t row = problem->row_count++;
    problem->x[row] = x;
    problem->columns[problem->column_count - 1][row] = y;
}

/* With y as the last column, that column of R holds what each power explains, then the rest. */
static bool solve_triangle(struct polynomial *out, const gsl_matrix *triangle)
{
    const size_t last = triangle->size2 - 1;
    const double least = INDEPENDENT_SHARE_MIN * fabs(gsl_matrix_get(triangle, 0, 0));
    for (size_t i = 0; i < last; i++)
        if (!(fabs(gsl_matrix_get(triangle, i, i)) > least))
            return false;

    double explained = 0;
    for (size_t i = 1; i < last; i++)
        explained += pow(gsl_matrix_get(triangle, i, last), 2);
    const double total = explained + pow(gsl_matrix_get(triangle, last, last), 2);
    *out = (struct polynomial){.r2 = total > 0 ? explained / total : 1};

    gsl_matrix_const_view powers = gsl_matrix_const_submatrix(triangle, 0, 0, last, last);
    gsl_vector_const_view target = gsl_matrix_const_subcolumn(triangle, last, 0, last);
    gsl_vector_view solution = gsl_vector_view_array(out->coefficients, last);
    return gsl_linalg_R_solve(&powers.matrix, &target.vector, &solution.vector) == GSL_SUCCESS;
}

static void copy_row(double *out, const struct least_squares *problem, size_t row, size_t degree)
{
    const size_t last = problem->column_count - 1;
    const bool is_condensed = row < problem->triangle_rows;
    for (size_t power = 0; power <= degree; power++)
        out[power] = is_condensed ? problem->triangle[power][row]
                     : power      ? out[power - 1] * problem->x[row]
                                  : 1;
    out[degree + 1] = is_condensed ? problem->triangle[last][row] : problem->columns[last][row];
}

/* For the problem's degree or any lower one. False when too few distinct x determine it. */
static bool least_squares_solve(struct polynomial *out, const struct least_squares *problem,
                                size_t degree)
{
    /* Rows of zeros change nothing, and make R square when there are few points. */
    const size_t width = degree + 2;
    const size_t height = problem->row_count > width ? problem->row_count : width;
    double cells[LEAST_SQUARES_ROWS * LEAST_SQUARES_COLUMNS] = {0};
    for (size_t row = 0; row < problem->row_count; row++)
        copy_row(&cells[row * width], problem, row, degree);

    gsl_set_error_handler_off();
    double reflections[LEAST_SQUARES_COLUMNS];
    gsl_matrix_view matrix = gsl_matrix_view_array(cells, height, width);
    gsl_vector_view tau = gsl_vector_view_array(reflections, width);
    return gsl_linalg_QR_decomp(&matrix.matrix, &tau.vector) == GSL_SUCCESS &&
           solve_triangle(out, &matrix.matrix);
}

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
