/* The facts of a commit, and walks over commits in the order of `git log`. */
#ifndef PERF_VCS_COMMIT_H
#define PERF_VCS_COMMIT_H

#include <stdint.h>
#include <stdio.h>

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
/* Also safe after a failed read. */
void commit_free(struct commit *commit);

/*
 * Adds the ids of the commits that `id` may be a rewrite of, as after a squash: those that HEAD
 * was at lately and that have the same tree. There are none if one of them is an ancestor, which
 * makes `id` a revert or an empty commit.
 */
void commit_list_twins(struct strlist *twins, const struct repo *repo, const struct object_id *id,
                       const struct object_id *tree);

struct walk_spec {
    const char *const *revisions; /* as for git log, ending in NULL; none means HEAD */
    int64_t limit;                /* negative for none */
    bool first_parent;
    bool oldest_first;
    bool wants_decorations;
    bool wants_facts; /* for commit_walk_read */
};

struct commit_walk {
    const struct repo *repo;
    struct child git;
    FILE *stream; /* NULL once it has ended */
    char *line;
    size_t line_capacity;
    bool has_facts;
    char *facts; /* within the line */

    struct object_id id;     /* of the commit that commit_walk_next reached */
    const char *decorations; /* its branches and tags, or "" */
};

/* git starts at once and works ahead of the caller. A branch without commits is an empty walk. */
int commit_walk_start(struct commit_walk *walk, const struct repo *repo,
                      const struct walk_spec *spec);
/* 1 for a commit, 0 at the end, or a negative code. */
int commit_walk_next(struct commit_walk *walk);
/*
 * The commit just reached, once. git has unpacked it already, so this is much quicker than
 * commit_read. The lines of the message lose the blanks at their ends.
 */
void commit_walk_read(struct commit *out, struct commit_walk *walk);
void commit_walk_end(struct commit_walk *walk);

#endif
