/* Walks over commits in the order of `git log`. */
#ifndef PERF_VCS_COMMIT_WALK_H
#define PERF_VCS_COMMIT_WALK_H

#include <stdio.h>

#include "util/names.h"
#include "vcs/commit.h"
#include "vcs/repo.h"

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

/* Which commits the user's repository can still get to. */

/*
 * Adds the id and the tree's id of each commit that a ref, a reflog or any working tree's HEAD
 * leads to. It refuses a shallow clone, which cannot tell.
 */
int reachable_list(struct names *ids, const struct repo *repo);

#endif
