/* The commits that come after a tag. */
#ifndef PERF_VCS_DESCENDANTS_H
#define PERF_VCS_DESCENDANTS_H

#include "util/names.h"
#include "vcs/repo.h"

/*
 * Adds the commit that `revision` names, first, and then its descendants as far as `tips`, which
 * are full ids. With NULL for those, it goes as far as HEAD and every ref.
 */
int descendants_list(struct names *out, const struct repo *repo, const char *revision,
                     const struct strlist *tips);

#endif
