#include "picture/levels.h"

#include <stdlib.h>

#include "stats/points.h"
#include "util/order.h"

enum { LEVELS_MAX = 64, MERGED_COUNT = 24 };

/* Reorders `values`. */
static struct level sum_up(double size, double *values, size_t count)
{
    struct level level = {size, .count = count};
    level.median = order_quantile(values, count, 0.5);
    level.low = order_quantile(values, count, 0.25);
    level.high = order_quantile(values, count, 0.75);
    return level;
}

struct levels levels_of(const struct series *series)
{
    struct levels levels = {0};
    if (!series->sizes) {
        double *values = xmemdup(series->values, series->count, sizeof(*values));
        *ARRAY_PUSH(levels.items, levels.count, levels.capacity) = sum_up(0, values, series->count);
        free(values);
        return levels;
    }
    struct points points;
    struct points_copy sorted;
    points_init(&points, series->sizes, series->values, series->count);
    points_sort(&sorted, &points);
    for (size_t at = 0; at < series->count;) {
        const size_t end = points_next_size(&sorted.points, at);
        *ARRAY_PUSH(levels.items, levels.count, levels.capacity) =
            sum_up(sorted.sizes[at], sorted.values + at, end - at);
        at = end;
    }
    points_copy_free(&sorted);
    points_free(&points);
    return levels;
}

void levels_share(struct levels out[2], const struct levels *first, const struct levels *second)
{
    out[0] = out[1] = (struct levels){0};
    size_t j = 0;
    for (size_t i = 0; i < first->count; i++) {
        while (j < second->count && second->items[j].size < first->items[i].size)
            j++;
        if (j == second->count || second->items[j].size != first->items[i].size)
            continue;
        *ARRAY_PUSH(out[0].items, out[0].count, out[0].capacity) = first->items[i];
        *ARRAY_PUSH(out[1].items, out[1].count, out[1].capacity) = second->items[j];
    }
}

void levels_thin(struct levels *levels)
{
    if (levels->count <= LEVELS_MAX)
        return;
    double *medians = xcalloc(levels->count, sizeof(*medians));
    for (size_t i = 0; i < MERGED_COUNT; i++) {
        const size_t from = levels->count * i / MERGED_COUNT;
        const size_t count = levels->count * (i + 1) / MERGED_COUNT - from;
        const struct level *run = &levels->items[from];
        size_t samples = 0;
        for (size_t j = 0; j < count; j++) {
            medians[j] = run[j].median;
            samples += run[j].count;
        }
        levels->items[i] =
            sum_up(run[(count - 1) / 2].size / 2 + run[count / 2].size / 2, medians, count);
        levels->items[i].count = samples;
    }
    levels->count = MERGED_COUNT;
    free(medians);
}
