/*
 * Records: short notes about a commit, kept beside its profiles in the shared ref. Like profiles
 * they are never rewritten, so one is taken back by adding another that names it. A `kind` is a
 * lower-case word, and whoever owns it gives the fields their meaning.
 */
#ifndef PERF_STORE_RECORD_H
#define PERF_STORE_RECORD_H

#include "store/store.h"

struct record {
    char id[STORE_ID_LENGTH + 1];
    char *kind;
    char *tree; /* of the commit; the record follows a rewrite that keeps it */
    int64_t time_us;
    struct strlist fields; /* NAME=VALUE */
};

struct record_list {
    struct record *items; /* oldest first */
    size_t count, capacity;
};

/*
 * A commit without records costs one search in memory. A damaged record is left out with a
 * warning. Free `out` whatever the result.
 */
void record_list_read(struct record_list *out, struct store *store, const char *commit);
void record_list_free(struct record_list *list);

struct git_oid;
/* Reads the blob of the file called `name`. After a failure there is nothing to free. */
int record_read(struct record *out, struct store *store, const char *name,
                const struct git_oid *id);
/* Fills in what a blob holds: the tree, the time and the fields. It sets no message. */
int record_decode(struct record *out, const char *text, size_t length);
void record_free(struct record *record);

/* Between store_begin and store_commit. It takes the id from the content. */
int record_put(struct store *store, const char *commit, const struct record *record);

#endif
