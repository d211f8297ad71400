/* Making a pattern as short and as plain as it can be, while it still shows its fault. */
#ifndef PERF_HUNT_SHRINK_H
#define PERF_HUNT_SHRINK_H

#include "hunt/pool.h"

/* Returns 1 if the pattern shows the fault, 0 if not, or an error. */
typedef int shrink_test(const struct pattern *pattern, void *context);

/*
 * Afterwards no symbol can go, and no part need be repeated, without failing the test. Only where
 * the test's runs in `pool` come to some seconds' work, or to its deadline, does it stop short.
 */
int shrink(struct pattern *pattern, const struct pool *pool, shrink_test *test, void *context);

#endif
