#include "stats/least_squares.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

/* A column with a smaller share of its own is a blend of the others, plus rounding errors. */
static const double INDEPENDENT_SHARE_MIN = 1e-11;

void least_squares_init(struct least_squares *problem, size_t degree)
{
    problem->column_count = degree + 2;
    problem->row_count = 0;
}

/* Four sums, because each addition to one sum would wait for the last. */
static double dot_product(const double *left, const double *right)
{
    double sums[4] = {0};
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row += COUNT_OF(sums))
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            sums[i] += left[row + i] * right[row + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void subtract_multiple(double *restrict from, const double *restrict column, double factor)
{
    for (size_t row = 0; row < LEAST_SQUARES_ROWS; row++)
        from[row] -= factor * column[row];
}

/*
 * Replaces a full block by the R of its QR decomposition (modified Gram-Schmidt): a few rows with
 * the same solution and the same residual. GSL's general routines are slow on so thin a matrix.
 */
static void condense(struct least_squares *problem)
{
    double triangle[LEAST_SQUARES_COLUMNS][LEAST_SQUARES_COLUMNS] = {0};
    const size_t count = problem->column_count;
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
    for (size_t column = 0; column < count; column++)
        memcpy(problem->columns[column], triangle[column], sizeof(triangle[column]));
    problem->row_count = count;
}

void least_squares_add(struct least_squares *problem, double x, double y)
{
    if (problem->row_count == LEAST_SQUARES_ROWS)
        condense(problem);
    const size_t row = problem->row_count++;
    const size_t last = problem->column_count - 1;
    double power = 1;
    for (size_t column = 0; column < last; column++) {
        problem->columns[column][row] = power;
        power *= x;
    }
    problem->columns[last][row] = y;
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

bool least_squares_solve(struct polynomial *out, const struct least_squares *problem)
{
    /* Rows of zeros change nothing, and make R square when there are few points. */
    const size_t width = problem->column_count;
    const size_t height = problem->row_count > width ? problem->row_count : width;
    double cells[LEAST_SQUARES_ROWS * LEAST_SQUARES_COLUMNS] = {0};
    for (size_t row = 0; row < problem->row_count; row++)
        for (size_t column = 0; column < width; column++)
            cells[row * width + column] = problem->columns[column][row];

    gsl_set_error_handler_off();
    double reflections[LEAST_SQUARES_COLUMNS];
    gsl_matrix_view matrix = gsl_matrix_view_array(cells, height, width);
    gsl_vector_view tau = gsl_vector_view_array(reflections, width);
    return gsl_linalg_QR_decomp(&matrix.matrix, &tau.vector) == GSL_SUCCESS &&
           solve_triangle(out, &matrix.matrix);
}
