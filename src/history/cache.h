/*
 * The summary cache: 256 flat files, one for each first byte of a commit id, so that reading or
 * renewing a few commits costs the same however long the history is. Each entry carries stamps of
 * the store and a checksum; one that is stale or damaged is made again. The files can be deleted
 * at any time, and a cache that cannot be written only makes us slower.
 */
#ifndef PERF_HISTORY_CACHE_H
#define PERF_HISTORY_CACHE_H

#include "history/history.h"
#include "timeline/summary.h"
#include "vcs/commit.h"

struct summary_cache;

/*
 * Without a folder, nothing is saved. Close it before the store is refreshed or written to. Its
 * summaries include private one-offs, whatever the history says.
 */
struct summary_cache *summary_cache_open(const struct history *history, const char *folder);
/* The summary of a commit (a full id), which is empty if it has no profile. Free it in any case. */
int summary_cache_get(struct commit_summary *out, struct summary_cache *cache, const char *commit);
/* Applies today's rules to a summary that was made elsewhere, as the above does to its own. */
void summary_cache_mark(struct commit_summary *summary, struct summary_cache *cache,
                        const char *commit);
/* Spares a walk the unpacking of each measured commit. False if the commit cannot be read. */
bool summary_cache_find_parent(struct object_id *parent, int64_t *commit_time,
                               struct summary_cache *cache, struct repo *repo,
                               const struct object_id *id);
/* Saves what is new. */
void summary_cache_close(struct summary_cache *cache);

#endif
