/* The set of objects that some commits and trees lead to, each visited once. */
#ifndef PERF_STORE_REACH_H
#define PERF_STORE_REACH_H

#include "store/internal.h"
#include "util/names.h"

struct reach {
    struct store *store;
    struct names ids;
    const struct reach *base; /* what it has is not visited again; or NULL */
    bool is_lenient;          /* passes over what cannot be read, instead of failing */
};

/* A tree with all below it, or a commit with its ancestors and their trees. */
int reach_add(struct reach *reach, const git_oid *start, git_object_t type);
/* The commit and its tree, but not its parents. */
int reach_add_commit(struct reach *reach, const git_commit *commit);
/* Here or in a base. */
bool reach_has(const struct reach *reach, const char *id);

#endif
