/*
 * The store keeps profiles in a git repository of its own; docs/store.md has the format.
 *
 * An open store is a snapshot: it sees what was there when it was opened or refreshed, and its own
 * writes. Readers take no lock. A store that does not exist yet reads as empty, and the first
 * write makes it. To write:
 *
 *     store_begin, then store_put for each profile, then store_commit or store_abort
 *
 * Once store_commit has returned 0, the profiles survive a crash. A `commit` is a full id or
 * PROFILE_WORK.
 */
#ifndef PERF_STORE_STORE_H
#define PERF_STORE_STORE_H

#include "profile/profile.h"

enum { STORE_FORMAT = 1, STORE_ID_LENGTH = 40 };

struct store;

struct store_entry {
    uint64_t key; /* see profile_key */
    char id[STORE_ID_LENGTH + 1];
};

struct store_entries {
    struct store_entry *items;
    size_t count, capacity;
    size_t lost_folders; /* left out, with a warning */
};

/* `worktree` names the working tree whose WORK this is, since linked ones share a store. */
int store_open(struct store **out, const char *path, const char *worktree);
/* Reads nothing yet, so it suits a damaged store. */
NEVER_NULL struct store *store_new(const char *path, const char *worktree);
/* Names the project's folder in a monorepo, which gives it a ref of its own on remotes. */
void store_set_project(struct store *store, const char *folder);
int store_refresh(struct store *store);
void store_close(struct store *store);

/* Warns of the latest error, unless this store has done so before. */
void store_warn_once(struct store *store);

/* Adds a commit's entries to `out`; free its items afterwards. */
void store_list(struct store_entries *out, struct store *store, const char *commit);
/* Free `out` whatever the result. */
int store_read(struct profile *out, struct store *store, const char *id);
int store_read_header(struct profile *out, struct store *store, const char *id);

/*
 * A number that changes when any commit with the same first two digits gains a profile, and is 0
 * while none has one. It costs no reading.
 */
uint64_t store_shard_stamp(const struct store *store, const char *commit);
/* No commit with a profile is older than this (seconds since 1970), so a search can stop there. */
int64_t store_earliest_commit_time(const struct store *store);

/* Whether a write through this handle was committed. */
bool store_has_grown(const struct store *store);

int store_begin(struct store *store);
/* Sets the profile's id. `parent`, which must be stored, is what it was postprocessed from; or
 * NULL. */
int store_put(struct store *store, struct profile *profile, const struct profile *parent);
int store_commit(struct store *store);
void store_abort(struct store *store);
/* Commits if `result`, that of the puts, is 0; otherwise aborts and returns it. */
int store_end(struct store *store, int result);
/* Whether the latest write was begun and not committed. */
bool store_write_has_failed(const struct store *store);

#endif
