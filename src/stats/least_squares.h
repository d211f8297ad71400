/*
 * Least squares for a polynomial, by GSL's QR decomposition, in fixed memory for any number of
 * points. Keep x and y within about 0 to 1, so that their powers neither overflow nor coincide.
 *
 *     struct least_squares problem;
 *     least_squares_init(&problem, 2);
 *     least_squares_add(&problem, x, y);   // for each point
 *     if (least_squares_solve(&parabola, &problem, 2)) ...
 */
#ifndef PERF_STATS_LEAST_SQUARES_H
#define PERF_STATS_LEAST_SQUARES_H

#include "stats/model.h"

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

void least_squares_init(struct least_squares *problem, size_t degree);
/* Makes room in a full block. */
void least_squares_condense(struct least_squares *problem);

static inline void least_squares_add(struct least_squares *problem, double x, double y)
{
    if (problem->row_count == LEAST_SQUARES_ROWS)
        least_squares_condense(problem);
    const size_t row = problem->row_count++;
    problem->x[row] = x;
    problem->columns[problem->column_count - 1][row] = y;
}

/* For the problem's degree or any lower one. False when too few distinct x determine it. */
bool least_squares_solve(struct polynomial *out, const struct least_squares *problem,
                         size_t degree);

#endif
