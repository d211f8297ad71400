/*
 * Taking profiles from files into the store. Add the profiles of each file, with their commit and
 * machine set, and then store them all in one write. Start from a zeroed batch.
 */
#ifndef PERF_HISTORY_IMPORT_BATCH_H
#define PERF_HISTORY_IMPORT_BATCH_H

#include "history/history.h"
#include "profile/profile.h"
#include "vcs/commit.h"

enum import_batch_state {
    IMPORT_BATCH_NEW,
    IMPORT_BATCH_REPLACES, /* it counts in place of another of its job, collector and machine */
    IMPORT_BATCH_KNOWN,    /* the store has these samples already */
};

struct import_batch_item {
    struct profile profile; /* once stored, it has its id and its models */
    struct strlist files;
    enum import_batch_state state;
    uint64_t *parts; /* private: a hash of each profile that went into it */
    size_t part_count, part_capacity;
};

struct import_batch {
    struct import_batch_item *items;
    size_t count, capacity;
    struct names places; /* private: one for each item */
};

/*
 * Profiles of one commit, job, collector and machine are joined, and one that repeats another is
 * left out. It takes what it keeps out of `profiles`, and on an error nothing.
 */
int import_batch_add(struct import_batch *batch, struct profile_list *profiles, const char *file);
/* `fallback` is for the jobs that the history has no pipeline for. */
int import_batch_store(struct import_batch *batch, const struct history *history,
                       const struct pipeline *fallback);
void import_batch_free(struct import_batch *batch);

/* Decides which commit each imported profile belongs to. */
struct import_target {
    struct repo *repo;
    const char *rev; /* as the user named it; with NULL, a file's own commit or else HEAD counts */
    struct commit commit; /* that revision or HEAD, without its texts; zeroed for WORK */
};

int import_target_find(struct import_target *out, struct repo *repo, const char *rev);
/* Drops, with a warning, the profiles of commits that the repository lacks. */
void import_drop_lost_commits(struct profile_list *profiles, struct repo *repo, const char *file);
/* Sets the commit, tree and commit time of each profile. */
int import_assign_commits(struct profile_list *profiles, const struct import_target *target,
                          const char *file);

#endif
