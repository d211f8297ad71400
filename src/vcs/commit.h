/* The facts of a commit. */
#ifndef PERF_VCS_COMMIT_H
#define PERF_VCS_COMMIT_H

#include <stdint.h>

#include "vcs/repo.h"

struct commit {
    struct object_id id;
    struct object_id tree;
    struct object_id parent;        /* the first, or none */
    struct object_id merged_parent; /* the second, or none */
    char *author;                   /* Name <address> */
    int64_t author_time;            /* seconds since 1970 */
    int author_zone_minutes;
    int64_t commit_time;
    char *subject; /* the first paragraph, on one line */
    char *message; /* all of it */
};

/* ERROR_NOT_FOUND if the repository lacks it, as at the edge of a shallow clone. */
int commit_read(struct commit *out, struct repo *repo, const struct object_id *id);
/* Fills in all but the id, from the text of a commit object. */
void commit_parse(struct commit *out, const char *text);
/* Also safe after a failed read. */
void commit_free(struct commit *commit);

/*
 * Adds the ids of the commits that `id` may be a rewrite of, as after a squash: those that HEAD
 * was at lately and that have the same tree. There are none if one of them is an ancestor, which
 * makes `id` a revert or an empty commit.
 */
void commit_list_twins(struct strlist *twins, const struct repo *repo, const struct object_id *id,
                       const struct object_id *tree);

#endif
