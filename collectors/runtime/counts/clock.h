/* SPDX-License-Identifier: MIT */
/* What the complexity runtime needs besides perf_counts_clock, to use that as its clock. */
#ifndef PERF_RUNTIME_COUNTS_CLOCK_H
#define PERF_RUNTIME_COUNTS_CLOCK_H

#include "collectors/runtime/counts/runtime.h"

/* Gives this thread a clock of its own. Returns false if there are too many threads for that. */
COUNTS_EXPORT bool perf_counts_claim_clock(void);

#endif
