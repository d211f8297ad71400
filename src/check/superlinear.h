/* Finds the lines and functions that a change makes superlinear, while they are still cheap. */
#ifndef PERF_CHECK_SUPERLINEAR_H
#define PERF_CHECK_SUPERLINEAR_H

#include "check/comparison.h"

/*
 * Lists them in a change of the whole run's count, and makes it a regression, if at
 * POLICY_PROJECTION times the largest size they would pass its threshold.
 */
void superlinear_judge(struct change *change, const struct profile *old, const struct profile *new);

#endif
