/* The submodules of a checkout, and the user's own clones that can fill them without a fetch. */
#ifndef PERF_VCS_SUBMODULE_H
#define PERF_VCS_SUBMODULE_H

#include "vcs/repo.h"

/*
 * Finds a clone that has `commit`, for the submodule at `path` in `checkout`, which is a checkout
 * of `parent`. It may belong to another working tree, or to a submodule that has since been moved
 * or removed. The top of `out` is where the user's files of it are, or else would be.
 * ERROR_NOT_FOUND if there is none.
 */
int submodule_find_clone(struct repo *out, const struct repo *parent, const char *checkout,
                         const char *path, const struct object_id *commit);

/* Whether `path` in the user's tree is a submodule in which a tracked file has changed. */
bool submodule_has_changes(const struct repo *repo, const char *path);

#endif
