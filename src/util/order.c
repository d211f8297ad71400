#include "util/order.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/random.h"

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

void order_sort(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof(*values), compare_values);
}

double order_select(double *values, size_t count, size_t rank)
{
    struct random random = {count};
    const ptrdiff_t wanted = (ptrdiff_t)rank;
    ptrdiff_t first = 0;
    ptrdiff_t last = (ptrdiff_t)count - 1;
    while (first < last) {
        const double pivot =
            values[(size_t)first + random_below(&random, (size_t)(last - first) + 1)];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                const double value = values[up];
                values[up++] = values[down];
                values[down--] = value;
            }
        }
        if (down < wanted)
            first = up;
        if (wanted < up)
            last = down;
    }
    return values[rank];
}

double order_quantile(double *values, size_t count, double share)
{
    if (!count)
        return NAN;
    const double position = share * (double)(count - 1);
    const size_t rank = (size_t)position;
    const double below = order_select(values, count, rank);
    if (position == (double)rank)
        return below;
    double above = values[rank + 1];
    for (size_t i = rank + 2; i < count; i++)
        above = values[i] < above ? values[i] : above;
    return below + (above - below) * (position - (double)rank);
}

double order_median(const double *values, size_t count)
{
    double *copy = xmemdup(values, count, sizeof(*values));
    const double median = order_quantile(copy, count, 0.5);
    free(copy);
    return median;
}
