/* Letting intended regressions pass; history/acceptance.h says where acceptances come from. */
#ifndef PERF_CHECK_ACCEPTED_H
#define PERF_CHECK_ACCEPTED_H

#include "check/comparison.h"
#include "store/store.h"
#include "vcs/repo.h"

/*
 * Sets `accepted` on each regression whose job is accepted by a commit in old..new, which takes in
 * merged branches and leaves out `old` itself. Each side is a full id, or WORK, which stands on
 * HEAD.
 */
int accepted_apply(struct comparison *comparison, struct repo *repo, struct store *store,
                   const char *old, const char *new);

#endif
