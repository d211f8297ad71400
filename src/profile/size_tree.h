/*
 * The tree of a size profile, which the size collector builds and comparisons read:
 *
 *     file > section > symbol                  what takes memory when the file is loaded
 *     file > SIZE_TREE_UNLOADED > section      the rest of the file
 *
 * A section's own cost is its bytes that no symbol covers. Where static symbols share a name,
 * each is followed by its source file, as in "table [parser.c]".
 */
#ifndef PERF_PROFILE_SIZE_TREE_H
#define PERF_PROFILE_SIZE_TREE_H

#include "profile/call_tree.h"

#define SIZE_TREE_METRIC "size"
#define SIZE_TREE_UNLOADED "[not loaded]"

/* The metrics of the series that such a tree explains, and the name of their sum over files. */
#define SIZE_METRIC_FILE "bytes"
#define SIZE_METRIC_LOADED "loaded"
#define SIZE_ALL_FILES "all files"

/*
 * Fills `out` with a root for each symbol or section that counts towards one series. Names are
 * chosen to match those of `other`, the tree that it is to be compared with.
 */
void size_tree_flatten(struct call_tree *out, const struct call_tree *tree,
                       const struct call_tree *other, const char *file, const char *metric);

/* What a reader calls the nodes of any tree: "part" in a size tree, otherwise "function". */
const char *size_tree_node_noun(const struct call_tree *tree);

#endif
