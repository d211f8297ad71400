#include "stats/smoothing.h"

#include <gsl/gsl_movstat.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/order.h"

/* Samples nearer than this part of the bandwidth share a weight, which keeps the time linear. */
enum { CELLS_PER_BANDWIDTH = 16 };
#define DEFAULT_BANDWIDTH 0.1
#define DEFAULT_REACH_IN_GAPS 3.0 /* or few sizes would have no neighbours in reach */

/* Weighted means, and sums of products about them. Raw sums would cancel near size 1e9. */
struct moments {
    double weight, x, y, xx, xy;
};

/* The samples, and the axes on which lines are drawn through them. */
struct axes {
    const struct sorted_samples *sorted;
    size_t size_count;
    bool is_geometric, is_logarithmic;
    double least, most; /* of the values */
};

static struct moments merge(struct moments a, struct moments b)
{
    if (a.weight == 0 || b.weight == 0)
        return a.weight == 0 ? b : a;
    const double share = b.weight / (a.weight + b.weight);
    const double dx = b.x - a.x;
    const double dy = b.y - a.y;
    return (struct moments){a.weight + b.weight, a.x + dx * share, a.y + dy * share,
                            a.xx + b.xx + dx * dx * a.weight * share,
                            a.xy + b.xy + dx * dy * a.weight * share};
}

/* Sizes are geometric when logarithms bring the middle one nearer to the middle of the range. */
static struct axes choose_axes(const struct sorted_samples *sorted)
{
    struct axes axes = {.sorted = sorted, .least = INFINITY, .most = -INFINITY};
    for (size_t i = 0; i < sorted->count; i++) {
        axes.least = fmin(axes.least, sorted->values[i]);
        axes.most = fmax(axes.most, sorted->values[i]);
        axes.size_count += i == 0 || sorted->sizes[i] != sorted->sizes[i - 1];
    }
    if (axes.size_count < 3)
        return axes;
    size_t middle = 0;
    for (size_t i = 0; i < axes.size_count / 2; i++)
        middle = sorted_samples_next_size(sorted, middle);
    const size_t last = sorted->count - 1;
    const size_t rank = axes.size_count / 2;
    const double even = (double)rank / (double)(axes.size_count - 1);
    const double *sizes = sorted->sizes;
    const double plain = (sizes[middle] - sizes[0]) / (sizes[last] - sizes[0]);
    const double logged =
        (sorted_samples_log_size(sorted, middle) - sorted_samples_log_size(sorted, 0)) /
        (sorted_samples_log_size(sorted, last) - sorted_samples_log_size(sorted, 0));
    axes.is_geometric = fabs(logged - even) < fabs(plain - even);
    axes.is_logarithmic = axes.is_geometric && sizes[0] > 0 && axes.least > 0;
    return axes;
}

static struct moments sample_at(const struct axes *axes, size_t at)
{
    const double size = axes->sorted->sizes[at];
    const double value = axes->sorted->values[at];
    return axes->is_logarithmic ? (struct moments){.weight = 1, .x = log(size), .y = log(value)}
                                : (struct moments){.weight = 1, .x = size, .y = value};
}

/* A line may overshoot, so the result is held within what was measured. */
static double read_line(const struct axes *axes, struct moments line, size_t at)
{
    const double slope = line.xx > 0 ? line.xy / line.xx : 0;
    const double y = line.y + slope * (sample_at(axes, at).x - line.x);
    return fmin(fmax(axes->is_logarithmic ? exp(y) : y, axes->least), axes->most);
}

/*
 * A window is the tail of one block and the head of the next. Nothing is ever subtracted, so a huge
 * value leaves no rounding error behind it.
 */
void smoothing_average(double *out, const struct sorted_samples *sorted, size_t window)
{
    const struct axes axes = choose_axes(sorted);
    const size_t width = (window | 1) < sorted->count ? window | 1 : sorted->count;
    struct moments *tails = xcalloc(width + 1, sizeof(*tails));
    struct moments head = {0};
    size_t block_end = 0;
    size_t head_end = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const size_t start = sorted_samples_window_start(sorted, i, width);
        if (start == block_end) {
            for (size_t j = width; j-- > 0;)
                tails[j] = merge(sample_at(&axes, start + j), tails[j + 1]);
            head = (struct moments){0};
            head_end = block_end = start + width;
        }
        for (; head_end < start + width; head_end++)
            head = merge(head, sample_at(&axes, head_end));
        out[i] = read_line(&axes, merge(tails[start + width - block_end], head), i);
    }
    free(tails);
}

void smoothing_median(double *out, const struct sorted_samples *sorted, size_t window)
{
    const size_t count = sorted->count;
    const size_t half = window / 2 < (count - 1) / 2 ? window / 2 : (count - 1) / 2;
    if (!half) {
        memcpy(out, sorted->values, count * sizeof(*out));
        return;
    }
    const gsl_vector_const_view from = gsl_vector_const_view_array(sorted->values, count);
    gsl_vector_view to = gsl_vector_view_array(out, count);
    gsl_movstat_workspace *workspace = gsl_movstat_alloc(2 * half + 1);
    gsl_movstat_median(GSL_MOVSTAT_END_PADVALUE, &from.vector, &to.vector, workspace);
    gsl_movstat_free(workspace);
    for (size_t i = 0; i < half; i++) {
        out[i] = order_median(sorted->values, 2 * i + 1);
        out[count - 1 - i] = order_median(sorted->values + count - 1 - 2 * i, 2 * i + 1);
    }
}

/* `distance` is 0 to 1. The Gaussian reaches three standard deviations. */
static double kernel_weight(enum smoothing_kernel kernel, double distance)
{
    const double square = distance * distance;
    const double cubic = 1 - square * distance;
    switch (kernel) {
    case SMOOTHING_GAUSSIAN:
        return exp(-4.5 * square);
    case SMOOTHING_EPANECHNIKOV:
        return 1 - square;
    case SMOOTHING_TRICUBE:
        return cubic * cubic * cubic;
    case SMOOTHING_UNIFORM:
        break;
    }
    return 1;
}

struct cell {
    struct moments moments;
    double position; /* the mean of its samples' */
    size_t end;
};

static double position_of(const struct axes *axes, size_t at)
{
    return axes->is_geometric ? sorted_samples_log_size(axes->sorted, at) : axes->sorted->sizes[at];
}

static struct cell make_cell(const struct axes *axes, size_t start, double width)
{
    const double from = position_of(axes, start);
    struct cell cell = {sample_at(axes, start), from, start + 1};
    for (; cell.end < axes->sorted->count; cell.end++) {
        const double position = position_of(axes, cell.end);
        if (position - from > width)
            break;
        cell.moments = merge(cell.moments, sample_at(axes, cell.end));
        cell.position += (position - cell.position) / cell.moments.weight;
    }
    return cell;
}

static struct moments weigh(struct moments moments, double weight)
{
    moments.weight *= weight;
    moments.xx *= weight;
    moments.xy *= weight;
    return moments;
}

void smoothing_kernel(double *out, const struct sorted_samples *sorted,
                      enum smoothing_kernel kernel, double bandwidth)
{
    const struct axes axes = choose_axes(sorted);
    if (bandwidth == 0)
        bandwidth = fmax(DEFAULT_BANDWIDTH, DEFAULT_REACH_IN_GAPS / (double)axes.size_count);
    const double reach =
        bandwidth * (position_of(&axes, sorted->count - 1) - position_of(&axes, 0));
    struct cell *cells = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t start = 0; start < sorted->count; start = cells[count - 1].end) {
        struct cell *cell = ARRAY_PUSH(cells, count, capacity);
        *cell = make_cell(&axes, start, reach / CELLS_PER_BANDWIDTH);
    }
    for (size_t i = 0, first = 0, at = 0; i < count; i++) {
        const double centre = cells[i].position;
        while (centre - cells[first].position > reach)
            first++;
        struct moments line = {0};
        for (size_t j = first; j < count && cells[j].position - centre <= reach; j++) {
            const double distance = reach > 0 ? fabs(cells[j].position - centre) / reach : 0;
            line = merge(line, weigh(cells[j].moments, kernel_weight(kernel, distance)));
        }
        for (; at < cells[i].end; at++)
            out[at] = read_line(&axes, line, at);
    }
    free(cells);
}
