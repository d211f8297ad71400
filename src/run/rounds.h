/* The loop that collects a profile: setups, warm-up, and then rounds over the sizes. */
#ifndef PERF_RUN_ROUNDS_H
#define PERF_RUN_ROUNDS_H

#include "run/measurement.h"

int rounds_measure(struct measurement *measurement);

#endif
