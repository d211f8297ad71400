/* The shortcut for a job that cannot tell the two builds apart; see run/sameness.h. */
#ifndef PERF_CHECK_IDENTICAL_H
#define PERF_CHECK_IDENTICAL_H

#include "check/comparison.h"
#include "run/pairs.h"
#include "run/workspace.h"

/*
 * Runs the new side once at each size, and stops as soon as it opens a file that differs. If it
 * never does, adds its series as unchanged and returns 1. Otherwise 0, or a negative code.
 */
int identical_conclude(struct comparison *out, const struct run_context *context,
                       const struct job *job, const struct gate_settings *gate,
                       const struct workspace *const workspaces[SIDES]);

#endif
