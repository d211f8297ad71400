/* On a commit's page: the lines behind the changes in its counts. */
#ifndef PERF_SITE_COMMIT_CAUSES_H
#define PERF_SITE_COMMIT_CAUSES_H

#include "site/page.h"

/* `profile` is the commit's own for `job`. Without its base's profile and tree, it adds nothing. */
void commit_causes_add(struct page *page, size_t commit, const struct profile_summary *job,
                       const struct profile *profile);

#endif
