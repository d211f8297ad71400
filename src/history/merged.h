/* The commits that the merges of a first-parent line brought in. */
#ifndef PERF_HISTORY_MERGED_H
#define PERF_HISTORY_MERGED_H

#include "history/commit_range.h"

/*
 * Fills `merged` from the sources, which are at least one. Each summary gets only its id. A merge
 * takes on the acceptances of the commits that it brought in.
 */
int merged_list(struct commit_range *commits, struct repo *repo, struct store *store);

#endif
