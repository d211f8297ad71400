/*
 * The store's object database, which bears damage better than libgit2's own. That one never
 * returns from a loose file that was cut short, lets a damaged copy hide a sound one, and skips
 * writing an object of which it has only a damaged copy.
 */
#ifndef PERF_STORE_OBJECTS_H
#define PERF_STORE_OBJECTS_H

#include <git2.h>
#include <stdbool.h>

/* `folder` is a repository's objects/. Returns libgit2's code. */
int objects_open(git_odb **out, const char *folder);

/* Whether the loose file at `path` holds the object `id`. */
bool objects_file_is_sound(const char *path, const git_oid *id);
/* libgit2 crashes on the index of a pack that points past the pack's end. */
bool objects_index_is_safe(const char *path);

#endif
