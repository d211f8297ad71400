/*
 * Least squares for a polynomial, by GSL's QR decomposition, in fixed memory for any number of
 * points. Keep x and y within about 0 to 1, so that their powers neither overflow nor coincide.
 *
 *     struct least_squares problem;
 *     least_squares_init(&problem, 2);
 *     least_squares_add(&problem, x, y);   // for each point
 *     if (least_squares_solve(&parabola, &problem)) ...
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
    size_t column_count, row_count;
};

struct polynomial {
    double coefficients[MODEL_DEGREE_MAX + 1]; /* lowest power first; unused ones are 0 */
    double r2;                                 /* 1 when y does not vary */
};

void least_squares_init(struct least_squares *problem, size_t degree);
void least_squares_add(struct least_squares *problem, double x, double y);
/* False when too few distinct x determine the polynomial. */
bool least_squares_solve(struct polynomial *out, const struct least_squares *problem);

#endif
