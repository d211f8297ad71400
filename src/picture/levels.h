/* A series as a line: its median and its spread at each size, the smallest size first. */
#ifndef PERF_PICTURE_LEVELS_H
#define PERF_PICTURE_LEVELS_H

#include "profile/series.h"

struct level {
    double size; /* 0 in a series without sizes */
    double median;
    double low, high; /* the middle half of the samples lies between these */
    size_t count;     /* of samples */
};

struct levels {
    struct level *items; /* the caller frees it */
    size_t count, capacity;
};

struct levels levels_of(const struct series *series);
/* Fills `out` with the levels of `first` and of `second` at the sizes that both have. */
void levels_share(struct levels out[2], const struct levels *first, const struct levels *second);
/* Merges neighbours, if there are too many to draw. Lists of equal sizes are merged alike. */
void levels_thin(struct levels *levels);

#endif
