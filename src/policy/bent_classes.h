/*
 * A busy machine lets short runs through at once and makes long ones wait their turn, which bends
 * elapsed time upwards: n log n then looks quadratic. CPU time is not bent, and shows it.
 */
#ifndef PERF_POLICY_BENT_CLASSES_H
#define PERF_POLICY_BENT_CLASSES_H

#include "profile/profile.h"

/* Takes the class, with its curves and predictions, from each series that load may have bent. */
void bent_classes_withhold(struct profile *profile);

#endif
