/*
 * Measuring what explains a change, whichever collectors a job has. Instructions are always
 * counted. Time is taken only where the count did not move or stored pairs contradict it, samples
 * where time then moved, and allocations where the job watches them, or where time or memory moved
 * and the count did not. It needs the measure lock.
 */
#ifndef PERF_CHECK_WHY_H
#define PERF_CHECK_WHY_H

#include "check/live.h"

/* Adds to `out`. The request names each job once for each of its collectors. */
int why_compare(struct comparison *out, const struct live_request *request,
                const struct registry *registry);

#endif
