/* What reading a tree's files and comparing two trees share. */
#ifndef PERF_VCS_TREE_OBJECTS_H
#define PERF_VCS_TREE_OBJECTS_H

#include <git2.h>

#include "vcs/scratch.h"

/* The user's objects and the scratch ones, or NULL. */
git_repository *tree_objects_open(const struct scratch *scratch);
/* The tree with this id, or that of the commit with it; or NULL. */
git_object *tree_objects_find(git_repository *objects, const char *id);

#endif
