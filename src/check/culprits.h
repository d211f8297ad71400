/* The functions, or the symbols, that account for a change. */
#ifndef PERF_CHECK_CULPRITS_H
#define PERF_CHECK_CULPRITS_H

#include "check/comparison.h"

/* Sets the change's culprits, if both sides have a tree that explains its series. */
void culprits_name(struct change *change, const struct profile *old, const struct profile *new);

#endif
