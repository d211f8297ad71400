/* The sizes below the largest, in stored samples. A number may pick a variant of a benchmark. */
#ifndef PERF_CHECK_STORED_SIZES_H
#define PERF_CHECK_STORED_SIZES_H

#include "check/comparison.h"

/*
 * Finds the smaller size at which `new` got worst, by more than `threshold`, and describes it in
 * `out`. Noisy values must also be that much worse than at the largest size, since a machine that
 * was slower at that moment slowed both. `profile` has `old`.
 */
bool stored_sizes_find_worse(struct pairing *out, const struct profile *profile,
                             const struct series *old, const struct series *new, double threshold);
/* Makes that a regression of the change, unless it is one already. */
void stored_sizes_judge(struct change *change, const struct profile *profile,
                        const struct series *old, const struct series *new, double threshold);

#endif
