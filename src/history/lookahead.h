/*
 * A walk that is read some commits ahead of its user. The searches through a commit's ancestors
 * then find their parents among the links, and need not unpack them from the repository.
 */
#ifndef PERF_HISTORY_LOOKAHEAD_H
#define PERF_HISTORY_LOOKAHEAD_H

#include "history/window.h"

#include "vcs/commit_walk.h"

enum {
    LOOKAHEAD_COMMITS = 16 * WINDOW_CONTEXT
}; /* a window's worth, with merged branches between */

struct listed_commit {
    struct commit commit;
    char *decorations;
};

struct lookahead {
    struct commit_walk *walk; /* started with wants_facts; set these two, and zero the rest */
    struct commit_links *links;
    struct listed_commit ring[LOOKAHEAD_COMMITS];
    size_t read, given;
    char *failure; /* of the walk; told after the commits that came before it */
};

/* 1 for a commit, which holds until the next call; 0 at the end; or a negative code. */
int lookahead_next(const struct listed_commit **out, struct lookahead *lookahead);
void lookahead_free(struct lookahead *lookahead);

#endif
