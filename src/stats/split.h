/*
 * Divides points into parts by size. The points must be sorted by size, and a part is a slice of
 * them that never separates two samples of one size.
 */
#ifndef PERF_STATS_SPLIT_H
#define PERF_STATS_SPLIT_H

#include "stats/bins.h"
#include "stats/model.h"

enum { SPLIT_PARTS_MAX = 64 };

struct split {
    struct points parts[SPLIT_PARTS_MAX]; /* smallest sizes first */
    size_t count;                         /* at least 1 */
};

/*
 * Into `wanted` parts with equally many distinct sizes, so that doubling sizes are divided as
 * fairly as evenly spaced ones. Neighbours share the size between them. There are fewer parts when
 * one would have too few sizes for a class.
 */
void split_evenly(struct split *out, const struct points *sorted, size_t wanted);

/* Where the cost passes from one curve to another; into one part if a single class explains it. */
void split_at_changes(struct split *out, const struct points *sorted, struct band band,
                      struct model_set classes);

#endif
