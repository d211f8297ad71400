/*
 * Charging a run's counts to the project's lines and functions. Code from a system header goes to
 * the project's line that it was inlined into. A function of such a header that stands by itself
 * goes to the one line that all its calls came from; if they came from several, it keeps its own
 * name.
 */
#ifndef PERF_COUNTS_ATTRIBUTION_H
#define PERF_COUNTS_ATTRIBUTION_H

#include "counts/counted_run.h"
#include "profile/profile.h"

/*
 * Adds to the profile's lines and call sites at `size` (NaN for none) and to its tree, in which a
 * function's children are what was inlined into it. Adds "file:line" to `inline_assembly` for each
 * piece of it that ran. `folder` is the project's, in its checkout.
 */
void attribution_add(struct profile *profile, struct strlist *inline_assembly,
                     struct counted_run *run, double size, const char *folder);

#endif
