/*
 * The store's object database, which bears damage better than libgit2's own. That one never
 * returns from a loose file that was cut short, lets a damaged copy hide a sound one, and skips
 * writing an object of which it has only a damaged copy.
 */
#ifndef PERF_STORE_OBJECTS_H
#define PERF_STORE_OBJECTS_H

#include <git2.h>
#include <stdbool.h>

#include "store/internal.h"

/* `folder` is a repository's objects/. Returns libgit2's code. */
int objects_open(git_odb **out, const char *folder);

bool objects_can_read(git_odb *objects, const git_oid *id);
/* Whether the loose file at `path` holds the object `id`. */
bool objects_file_is_sound(const char *path, const git_oid *id);
/* libgit2 crashes on the index of a pack that points past the pack's end. */
bool objects_index_is_safe(const char *path);

/*
 * Gathers the objects of a large write in memory and writes them as one pack, since syncing a file
 * for each would take minutes.
 */

/* Starts gathering, if that many changed files are worth a pack and it has not started yet. */
void batch_expect(struct store *store, size_t files);
/* Writes and syncs what was gathered, if anything, and stops. Returns libgit2's code. */
int batch_write(struct store *store);
/* Stops, and forgets what was gathered. */
void batch_drop(struct store *store);

#endif
