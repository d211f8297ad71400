/* Reading one file of a tree, without a checkout and without a fetch. */
#ifndef PERF_VCS_TREE_FILE_H
#define PERF_VCS_TREE_FILE_H

#include "vcs/scratch.h"

/*
 * Adds the file at `path` to `out`. `tree` is an id or the start of one, among the user's objects
 * or the scratch ones. It follows ".." and symbolic links while they stay in the tree, and
 * submodules into the user's clones. Returns 1 if it has read the file, 0 if the tree has none
 * that can be read, and ERROR_NOT_FOUND without a message if the tree itself is missing.
 */
int tree_file_read(struct buffer *out, const struct scratch *scratch, const char *tree,
                   const char *path);

#endif
