#include "stats/least_squares.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

/* A column with a smaller share of its own is a blend of the others, plus rounding errors. */
static const double INDEPENDENT_SHARE_MIN = 1e-11;

void least_squares_init(struct least_squares *problem, size_t degree)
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
void least_squares_condense(struct least_squares *problem)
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

bool least_squares_solve(struct polynomial *out, const struct least_squares *problem, size_t degree)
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
