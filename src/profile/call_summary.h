/* Boiling the call trees of many threads and runs down to what a profile keeps. */
#ifndef PERF_PROFILE_CALL_SUMMARY_H
#define PERF_PROFILE_CALL_SUMMARY_H

#include "profile/profile.h"

/* Adds the tree of `other`. Single calls are kept if both have theirs, and they are still few. */
void profile_merge_calls(struct profile *profile, const struct profile *other);
/* Turns the sum of several runs into one run's, in whole numbers. No path loses its last call. */
void call_tree_average(struct call_tree *tree, size_t runs);
/* Puts first the functions that best explain the cost, and returns how many, at most `top`. */
size_t function_figures_keep_top(struct function_figures *figures, size_t count, size_t top);

#endif
