/* Parts of a call tree, chosen by a mark for each node. */
#ifndef PERF_PROFILE_CALL_CUT_H
#define PERF_PROFILE_CALL_CUT_H

#include "profile/call_log.h"

/*
 * Keeps the marked nodes and all below them. The outermost marked nodes become roots, one for each
 * function. The tree's single calls, in `log`, follow.
 */
void call_cut_below(struct call_tree *tree, struct call_log *log, const bool *marks);

/*
 * The tree upside down: the outermost marked nodes are its roots, and a node's children are its
 * callers. Calls and totals are those of the marked nodes that were reached along that path.
 *
 * The whole can be quadratic in size. So nodes under `least_share` of the total get no children,
 * and only `depth` levels do, or fewer where they would take too long. Returns how many did.
 */
size_t call_cut_callers(struct call_tree *out, const struct call_tree *tree, const bool *marks,
                        size_t depth, double least_share);

#endif
