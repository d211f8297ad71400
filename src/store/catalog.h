/*
 * Which of a commit's profiles counts. Of those collected with one key, that is the newest
 * success, or else the newest failure, with ties broken by id. For WORK it is simply the newest,
 * since an older success was of other code.
 */
#ifndef PERF_STORE_CATALOG_H
#define PERF_STORE_CATALOG_H

#include "store/store.h"

struct catalog_item {
    uint64_t key;
    struct profile profile; /* the header and the outcome alone */
    bool counts;
};

struct catalog {
    struct catalog_item *items; /* oldest first */
    size_t count, capacity;
    size_t damaged; /* profiles left out, with a warning, so that they do not hide the rest */
};

void catalog_read(struct catalog *out, struct store *store, const char *commit);
void catalog_free(struct catalog *catalog);

/* The collected profile that counts for a key, or NULL. */
const struct profile *catalog_find(const struct catalog *catalog, uint64_t key);

/*
 * Gives the commit in `to` (its id, tree and time) those profiles of `from` that were made of the
 * same tree, for each key that it has none of; and likewise its records. A commit from which
 * something was removed gains no profiles.
 */
int catalog_inherit(struct store *store, const char *from, const struct profile_header *to);

#endif
