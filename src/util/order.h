/* Order statistics of plain arrays that hold no NaN. */
#ifndef PERF_UTIL_ORDER_H
#define PERF_UTIL_ORDER_H

#include <stddef.h>

void order_sort(double *values, size_t count);
/*
 * Returns the value that sorting would put at `rank`, in linear time. It moves it there, with
 * nothing greater before it and nothing smaller after it.
 */
double order_select(double *values, size_t count, size_t rank);
/* The interpolated quantile at `share` (0 to 1), or NaN of nothing. Reorders `values`. */
double order_quantile(double *values, size_t count, double share);
/* Leaves `values` as they are. */
double order_median(const double *values, size_t count);

#endif
