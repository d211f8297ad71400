/* From the cases' counters to their instructions, lines and trees. */
#ifndef PERF_BENCHMARKS_COSTS_H
#define PERF_BENCHMARKS_COSTS_H

#include "collectors/benchmarks/suite.h"

/*
 * Adds a value to the series of each counted case, and gives those that have none a tree and lines.
 * `places` are the cases' in the profile, and `folder` holds the counters of all their processes.
 */
int costs_record(struct collection *collection, const struct suite *suite, const size_t *places,
                 const char *folder);
/* Makes the profile's own tree and lines: one iteration of each series' largest case. */
void costs_sum_up(struct profile *profile);

#endif
