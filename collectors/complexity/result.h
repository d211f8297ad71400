/* Turns the tally into the profile: series, the call tree, and warnings about what to trust. */
#ifndef PERF_COMPLEXITY_RESULT_H
#define PERF_COMPLEXITY_RESULT_H

#include "collectors/complexity/selection.h"
#include "collectors/complexity/tally.h"
#include "profile/profile.h"

/* The tree is divided by `rounds`, so that it shows one run at each size. */
void result_fill(struct profile *profile, struct tally *tally, const struct selection *selection,
                 size_t rounds, bool job_has_sizes);

#endif
