/*
 * The search itself. It runs patterns at one size, in batches, and runs the promising ones again
 * at half that size. A counter that more than doubles between the two is a suspect, and is
 * examined. All choices come from the seed and from counts, so they do not depend on the clock or
 * on the number of cores.
 */
#ifndef PERF_HUNT_SEARCH_H
#define PERF_HUNT_SEARCH_H

#include "hunt/examine.h"

struct search_limits {
    uint64_t seed;
    int64_t budget_ns; /* or 0 for none */
    size_t runs;       /* or 0 for none */
};

/* Tries `starts` first. Fails if the program ignores its input. */
int search_run(struct examiner *examiner, const struct pattern_list *starts,
               const struct search_limits *limits);

#endif
