/*
 * Sums up noisy samples as a few bins of neighbouring sizes, each with one size and one value, in
 * time linear in the samples. Sizes that are not positive are left out.
 */
#ifndef PERF_STATS_BINS_H
#define PERF_STATS_BINS_H

#include <stdbool.h>

#include "stats/points.h"

/* Enough to show a curve's shape, and few enough that each bin averages its noise away. */
enum { BINS_MAX = 16 };

/* A bin's value is the mean of its samples between two quantiles: {0, 1} is the plain mean. */
struct band {
    double low, high;
};

/* Noise only adds cost, so the slower half goes; so does the luckiest tenth. */
#define BAND_TYPICAL_COST ((struct band){0.1, 0.5})
/* The same where higher is better, and noise only takes away. */
#define BAND_TYPICAL_RATE ((struct band){0.5, 0.9})

struct bin {
    double size, value;
};

struct bins {
    struct bin items[BINS_MAX]; /* smallest size first */
    size_t count;
    double from, to; /* the smallest and largest size of any sample in them */
    bool are_brief;  /* too brief to include a program's start-up; see bins_note_nanoseconds */
    bool are_exact;  /* they are of counts; for the caller to set */
};

void bins_make(struct bins *out, const struct points *points, struct band band);
/* For a caller who knows that the values are times in nanoseconds. */
void bins_note_nanoseconds(struct bins *bins);

/*
 * The mean or the largest value at each size, for series in which rare slow calls matter. Those of
 * a growing container come once in each doubling of its size, so each bin spans whole doublings
 * where the samples allow it. A bin that stands out from both neighbours, because the program was
 * interrupted, takes the nearer one's value.
 */
void bins_make_by_doublings(struct bins *out, const struct points *points, bool takes_peaks);

#endif
