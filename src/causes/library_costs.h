/*
 * Sharing out the cost of library functions that several lines call. What each call cost was not
 * counted, so this is a guess. A function keeps a change that none of its calls accounts for.
 */
#ifndef PERF_CAUSES_LIBRARY_COSTS_H
#define PERF_CAUSES_LIBRARY_COSTS_H

#include "causes/cost_map.h"

struct library_side {
    struct line_table *table; /* its lines keep their places, and it may gain more */
    const size_t *places;     /* in the table, of the sizes that both sides have */
};

void library_costs_share(const struct library_side sides[MAP_SIDES], size_t size_count,
                         const struct source_change *change);

#endif
