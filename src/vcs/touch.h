/*
 * Which commits touch some paths. Only trees are compared, so a partial clone fetches no file.
 * A merge touches what differs from its first parent. A commit without a parent, as at the edge of
 * a shallow clone, touches all that it holds.
 */
#ifndef PERF_VCS_TOUCH_H
#define PERF_VCS_TOUCH_H

#include "util/names.h"
#include "vcs/repo.h"

struct watched_paths {
    struct repo *repo;
    const char *prefix;          /* the folder that they start from; "" for the top */
    const struct strlist *paths; /* files, folders or patterns; a leading ! excludes */
};

struct commit_step {
    struct object_id commit;
    struct object_id base; /* what to compare it with; none for its first parent */
};

/* Adds the ids of the steps' commits that touch the paths. One git process serves them all. */
int touch_find(struct names *touching, const struct watched_paths *watched,
               const struct commit_step *steps, size_t count);
/* The nearest that touches them, of `commit` and its first-parent ancestors; or none. */
int touch_find_latest(struct object_id *out, const struct watched_paths *watched,
                      const struct object_id *commit);
/* The first path that matches no file in the user's index, or NULL. */
const char *touch_find_unmatched(const struct watched_paths *watched);

#endif
