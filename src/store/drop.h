/*
 * Dropping profiles that are of no more use here. Unlike a removal it leaves no record, so it does
 * not reach other clones, and a pull may bring a profile back. Choose first, and then apply.
 */
#ifndef PERF_STORE_DROP_H
#define PERF_STORE_DROP_H

#include "store/store.h"
#include "util/names.h"

struct dropped_profile {
    char *path;
    char *commit, *job;
    bool is_local; /* under refs/perf/local */
};

struct drop_list {
    struct dropped_profile *items; /* those of one commit are together, under each ref */
    size_t count, capacity;
};

/* The profiles of WORK, of every working tree, collected before `time_ns`, and those derived. */
int drop_choose_old_work(struct drop_list *out, struct store *store, int64_t time_ns);
/* The profiles of commits that are not in `ids`, unless the tree they measured is. */
int drop_choose_unreachable(struct drop_list *out, struct store *store, const struct names *ids);
int drop_apply(struct store *store, const struct drop_list *list);
void drop_list_free(struct drop_list *list);

#endif
