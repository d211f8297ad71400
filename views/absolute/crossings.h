/*
 * Where one series overtakes another. Lines that merely touch do not count: each must have been
 * clearly ahead, by more than noise explains.
 */
#ifndef PERF_VIEWS_ABSOLUTE_CROSSINGS_H
#define PERF_VIEWS_ABSOLUTE_CROSSINGS_H

#include "picture/series_group.h"
#include "svg/plot.h"

enum { CROSSINGS_MAX = 6 };

struct crossing {
    double size, value;
    size_t before, after; /* the members that are better below that size, and above it */
};

struct crossings {
    struct crossing items[CROSSINGS_MAX]; /* those at the largest sizes, smallest first */
    size_t count, found_count;
};

/* The lines are straight on the plot's scales, which need no pixels yet. */
void crossings_find(struct crossings *out, const struct series_group *group,
                    const struct plot *plot);

#endif
