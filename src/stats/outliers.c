#include "stats/outliers.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sorted_samples.h"
#include "util/alloc.h"
#include "util/order.h"

enum {
    RUNS_MIN = 3,       /* of two, nothing tells which is wrong */
    NEIGHBOURS = 9,     /* a median of slopes then bears two outliers */
    NEIGHBOURS_MIN = 5, /* and then one */
};
#define SPREADS_MIN 9.0 /* median deviations: six standard deviations of normal noise */
#define GAP_MIN 0.405   /* ln 1.5, for samples so alike that they have almost no spread */
#define NEAR_SIZE 0.1   /* in ln size: too short a way for growth to explain a gap */

/* In logarithms, since noise grows with the value. */
struct deviation {
    double gap;    /* from what was expected */
    double spread; /* the median gap of those it was judged against; infinite to keep it */
};

/* With zeros, asinh stands in: a logarithm that is straight within a few steps of zero. */
static void take_logarithms(double *values, size_t count)
{
    bool is_positive = true;
    double step = INFINITY;
    for (size_t i = 0; i < count; i++) {
        is_positive &= values[i] > 0;
        step = values[i] == 0 ? step : fmin(step, fabs(values[i]));
    }
    for (size_t i = 0; i < count; i++)
        values[i] = is_positive ? log(values[i]) : asinh(values[i] / step / 4);
}

/* Turns values into their gaps from the median, and returns the median gap. */
static double centre_values(double *values, size_t count, double *scratch)
{
    memcpy(scratch, values, count * sizeof(*values));
    const double median = order_quantile(scratch, count, 0.5);
    for (size_t i = 0; i < count; i++) {
        values[i] -= median;
        scratch[i] = fabs(values[i]);
    }
    return order_quantile(scratch, count, 0.5);
}

static void judge_runs(struct deviation *out, const double *values, size_t count, double *scratch)
{
    double *gaps = xmemdup(values, count, sizeof(*values));
    const double spread = centre_values(gaps, count, scratch);
    for (size_t i = 0; i < count; i++)
        out[i] = (struct deviation){fabs(gaps[i]), spread};
    free(gaps);
}

/* Whether the values only rise, or only fall, from size to size. */
static bool is_monotone(const double *x, const double *y, size_t from, size_t to)
{
    bool rises = false;
    bool falls = false;
    for (size_t i = from + 1; i < to; i++) {
        if (x[i] == x[i - 1] && fabs(y[i] - y[i - 1]) > GAP_MIN)
            return false;
        rises |= x[i] > x[i - 1] && y[i] > y[i - 1];
        falls |= x[i] > x[i - 1] && y[i] < y[i - 1];
    }
    return !rises || !falls;
}

/* Whether the sample is part of a bend in the curve, which a straight line misses. */
static bool follows_curve(const double *x, const double *y, size_t count, size_t at)
{
    const size_t from = at < 2 ? 0 : at - 2;
    const size_t to = at + 3 < count ? at + 3 : count;
    const bool is_crowded_end = (at == 0 || at == count - 1) && x[to - 1] - x[from] < NEAR_SIZE;
    return is_crowded_end ? is_monotone(x, y, 0, count) : is_monotone(x, y, from, to);
}

/* Three like values in a row are a new level. */
static bool is_on_level(const double *y, size_t count, size_t at)
{
    size_t from = at;
    size_t to = at + 1;
    while (from > 0 && fabs(y[from - 1] - y[at]) < GAP_MIN / 2)
        from--;
    while (to < count && fabs(y[to] - y[at]) < GAP_MIN / 2)
        to++;
    return to - from >= RUNS_MIN;
}

/* Against the Theil-Sen line: the one with the median of the slopes between all pairs. */
static struct deviation judge_neighbours(const struct sorted_samples *logs, size_t at)
{
    const size_t count = logs->count < NEIGHBOURS ? logs->count : NEIGHBOURS;
    if (count < NEIGHBOURS_MIN)
        return (struct deviation){0, INFINITY};
    const size_t start = sorted_samples_window_start(logs, at, count);
    const double *x = logs->sizes + start;
    const double *y = logs->values + start;
    double scratch[NEIGHBOURS * NEIGHBOURS / 2];
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (x[i] > x[j])
                scratch[pairs++] = (y[i] - y[j]) / (x[i] - x[j]);
    const double slope = pairs ? order_quantile(scratch, pairs, 0.5) : 0;
    double gaps[NEIGHBOURS] = {0};
    for (size_t i = 0; i < count; i++)
        gaps[i] = y[i] - slope * (x[i] - x[0]);
    const double spread = centre_values(gaps, count, scratch);
    at -= start;
    const bool is_kept = follows_curve(x, y, count, at) || is_on_level(y, count, at);
    return (struct deviation){fabs(gaps[at]), is_kept ? INFINITY : spread};
}

void outliers_find(bool *is_outlier, const double *sizes, const double *values, size_t count)
{
    struct sorted_samples logs;
    sorted_samples_init(&logs, sizes, values, count);
    take_logarithms(logs.values, count);
    for (size_t i = count; i-- > 0;) /* the first is the others' origin, so it goes last */
        logs.sizes[i] = sizes ? sorted_samples_log_size(&logs, i) : 0;
    struct deviation *deviations = xcalloc(count, sizeof(*deviations));
    double *scratch = xcalloc(count, sizeof(*scratch));
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = sorted_samples_next_size(&logs, start);
        if (end - start >= RUNS_MIN)
            judge_runs(deviations + start, logs.values + start, end - start, scratch);
        else
            for (size_t i = start; i < end; i++)
                deviations[i] = judge_neighbours(&logs, i);
    }
    /* A few samples may agree by luck, so no spread counts as less than the usual one. */
    for (size_t i = 0; i < count; i++)
        scratch[i] = deviations[i].gap;
    const double usual = order_quantile(scratch, count, 0.5);
    for (size_t i = 0; i < count; i++)
        is_outlier[logs.origins[i]] =
            deviations[i].gap > fmax(GAP_MIN, SPREADS_MIN * fmax(usual, deviations[i].spread));
    free(scratch);
    free(deviations);
    sorted_samples_free(&logs);
}
