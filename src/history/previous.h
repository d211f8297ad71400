/* Finds, for each profile of a commit, its like in the nearest measured first-parent ancestor. */
#ifndef PERF_HISTORY_PREVIOUS_H
#define PERF_HISTORY_PREVIOUS_H

#include "history/cache.h"
#include "vcs/commit.h"

struct previous_profile {
    struct object_id commit;
    const struct profile_summary *profile; /* NULL if there is none */
    /* The conditions, or the job's definition, that changed so that it does not compare; or NULL.
     */
    char *difference;
};

struct previous {
    struct previous_profile *profiles; /* one for each profile of the summary */
    size_t count;
    struct commit_summary *held; /* what they point into */
    size_t held_count, held_capacity;
};

struct previous_search {
    struct repo *repo;
    const struct store *store;
    struct summary_cache *cache;
};

/* A job that none of so many measured ancestors has is new. */
enum { PREVIOUS_MEASURED_MAX = 200 };

/* A walk along first parents, which ends where the commits are older than any measured one. */
struct ancestry {
    const struct previous_search *search;
    struct object_id next; /* set these two, and zero the rest */
    struct object_id id;   /* of the commit that ancestry_next reached */
    size_t measured, too_old;
    uint32_t unmeasured; /* since the last measured one */
};

/* 1 for a commit, 0 at the end, or a negative code. Free `out` whatever the result. */
int ancestry_next(struct commit_summary *out, struct ancestry *ancestry);

/*
 * The same for a list of measured commits, which is filled from its end. `newer` is the one that
 * was found last, or NULL; it learns how many commits were left out before it.
 */
int ancestry_next_listed(struct commit_summary *out, struct ancestry *ancestry,
                         struct commit_summary *newer);

/* Failed profiles are passed over. Free `out` whatever the result. */
int previous_find(struct previous *out, const struct previous_search *search,
                  const struct commit *commit, const struct commit_summary *summary);
void previous_free(struct previous *previous);

/* Finding the neighbours that a commit's profiles cannot be compared with. */

/*
 * Adds a sentence, unless it is there, for each measured ancestor that the commit would be compared
 * with but for its conditions. The sentence gives the command that measures the ancestor again.
 */
int unlike_list_offers(struct strlist *offers, const struct previous_search *search,
                       const struct object_id *id, const char *machine);

#endif
