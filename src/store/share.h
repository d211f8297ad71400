/* Sharing the store through a git remote. `word` is the remote's name, a URL or a path. */
#ifndef PERF_STORE_SHARE_H
#define PERF_STORE_SHARE_H

#include <stdbool.h>

#include "store/store.h"
#include "vcs/repo.h"

/* What the receiving side gained and lost. */
struct share_counts {
    size_t profiles, records;
    size_t removed;  /* profiles */
    size_t left_out; /* files that failed a check, with a warning */
    /* What a push kept back. */
    size_t unpublished_profiles, unpublished_records; /* of commits that the remote lacks */
    size_t one_offs;
};

struct share_report {
    char *remote; /* `word` without a password */
    bool remote_has_store;
    bool remote_lacks_code; /* it was asked, and has no ref but the store's */
    struct share_counts counts;
};

/* Free `out->remote` whatever the result. */
int share_pull(struct share_report *out, struct store *store, const struct repo *repo,
               const char *word);
/*
 * Changes the remote alone. Unless `sends_all`, it keeps back what belongs to commits that the
 * remote's refs do not reach, and private one-offs; profile/one_off.h explains `configured`.
 */
int share_push(struct share_report *out, struct store *store, const struct repo *repo,
               const char *word, bool sends_all, const struct names *configured);

/* Merging a second store of this machine into the first, with its failures and profiles of WORK. */

/* `is_whole` says whether all of `other` was sound and was taken. `other` itself does not change.
 */
int store_absorb(bool *is_whole, const char *path, const char *other);

#endif
