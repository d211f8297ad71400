/*
 * Gathers the objects of a large write in memory and writes them as one pack, since syncing a file
 * for each would take minutes.
 */
#ifndef PERF_STORE_BATCH_H
#define PERF_STORE_BATCH_H

#include "store/internal.h"

/* Starts gathering, if that many changed files are worth a pack and it has not started yet. */
void batch_expect(struct store *store, size_t files);
/* Writes and syncs what was gathered, if anything, and stops. Returns libgit2's code. */
int batch_write(struct store *store);
/* Stops, and forgets what was gathered. */
void batch_drop(struct store *store);

#endif
