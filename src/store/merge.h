/* Merging two stores: the union of their files, less the profiles that either has removed. */
#ifndef PERF_STORE_MERGE_H
#define PERF_STORE_MERGE_H

#include "store/internal.h"
#include "store/remote.h"
#include "store/share.h"

/* What tells the private from the public. */
struct merge_filter {
    struct published *published;
    const struct names *configured; /* see profile/one_off.h */
};

/*
 * Plans on `into` what it lacks of `from`, at a cost that follows their difference. Each file is
 * checked first; a bad one is left out with a warning that names `source`, or silently if that is
 * NULL. With a `filter`, what is private is only counted.
 */
int merge_plan(struct share_counts *out, struct store *store, struct store_tip *into,
               const git_tree *from, const char *source, const struct merge_filter *filter);

#endif
