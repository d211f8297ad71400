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
#include "util/bytes.h"

struct summary_cache;

/* Without a folder it lasts until it is closed. Do that before the store is refreshed or written
 * to. */
struct summary_cache *summary_cache_open(const struct history *history, const char *folder);
/* The summary of a commit (a full id), which is empty if it has no profile. Free it in any case. */
int summary_cache_get(struct commit_summary *out, struct summary_cache *cache, const char *commit);

/* In a folder of its own, a cache can keep any other bytes that follow from a commit's profiles. */
enum cache_finding { CACHE_UNMEASURED, CACHE_MISS, CACHE_HIT };
/* Returns one of those, or an error. The bytes of a hit hold until the cache is next used. */
int summary_cache_find(struct byte_reader *out, struct summary_cache *cache, const char *commit);
void summary_cache_put(struct summary_cache *cache, const char *commit, const void *bytes,
                       size_t length);

/* Saves what is new. */
void summary_cache_close(struct summary_cache *cache);

#endif
