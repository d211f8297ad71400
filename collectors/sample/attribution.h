/* Turning sampled stacks into a profile's call tree and lines. */
#ifndef PERF_SAMPLE_ATTRIBUTION_H
#define PERF_SAMPLE_ATTRIBUTION_H

#include "collectors/sample/stacks.h"
#include "profile/profile.h"

/*
 * Both hold the time of one mean run at `size`, which is NaN for none. A sample's line is the
 * innermost on its stack that belongs to the project in `folder`.
 */
void stacks_attribute(struct profile *profile, const struct stacks *stacks, double size,
                      const char *folder);

static inline bool sampled_run_counts_at(const struct sampled_run *run, double size)
{
    return run->is_kept && !(run->size < size);
}

#endif
