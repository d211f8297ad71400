/* Which commits the user's repository can still get to. */
#ifndef PERF_VCS_REACHABLE_H
#define PERF_VCS_REACHABLE_H

#include "util/names.h"
#include "vcs/repo.h"

/*
 * Adds the id and the tree's id of each commit that a ref, a reflog or any working tree's HEAD
 * leads to. It refuses a shallow clone, which cannot tell.
 */
int reachable_list(struct names *ids, const struct repo *repo);

#endif
