/*
 * Completing a CI job's clone, which often holds one commit. It gains objects and a deeper history,
 * and perhaps tags. No branch, file or index changes.
 */
#ifndef PERF_CI_CLONE_H
#define PERF_CI_CLONE_H

#include <stdint.h>

#include "vcs/repo.h"

struct clone {
    struct repo *repo;
    const char *remote;
};

/* The tip of the remote's branch. The remote is asked, since a runner's refs may be stale. */
int clone_find_branch(struct object_id *out, const struct clone *clone, const char *branch);
/* A full id, a revision of the clone, or else a branch or tag of the remote. It is not fetched. */
int clone_find_revision(struct object_id *out, const struct clone *clone, const char *revision);

/* Fetches `base`, and every commit that only `head` has, down to their merge base. */
int clone_fetch_range(const struct clone *clone, const struct object_id *base,
                      const struct object_id *head);
/* Deepens a shallow clone until `head` has `depth` commits along its first parents. */
int clone_fetch_history(const struct clone *clone, const struct object_id *head, int64_t depth);
/* Fetches the whole history of `head`, and the tags. */
int clone_fetch_all(const struct clone *clone, const struct object_id *head);
/* Fetches into the checked-out submodules what `commit` records for them. A failure only warns. */
void clone_fetch_submodules(const struct clone *clone, const struct object_id *commit);

#endif
