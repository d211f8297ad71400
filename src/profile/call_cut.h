/* Parts of a call tree, chosen by a mark for each node. */
#ifndef PERF_PROFILE_CALL_CUT_H
#define PERF_PROFILE_CALL_CUT_H

#include "profile/call_log.h"

/*
 * Keeps the marked nodes and all below them. The outermost marked nodes become roots, one for each
 * function. The tree's single calls, in `log`, follow.
 */
void call_cut_below(struct call_tree *tree, struct call_log *log, const bool *marks);

#endif
