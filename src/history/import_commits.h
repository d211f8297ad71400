/* Decides which commit each imported profile belongs to. */
#ifndef PERF_HISTORY_IMPORT_COMMITS_H
#define PERF_HISTORY_IMPORT_COMMITS_H

#include "profile/profile.h"
#include "vcs/commit.h"

struct import_target {
    struct repo *repo;
    const char *rev; /* as the user named it; with NULL, a file's own commit or else HEAD counts */
    struct commit commit; /* that revision or HEAD, without its texts; zeroed for WORK */
};

int import_target_find(struct import_target *out, struct repo *repo, const char *rev);
/* Drops, with a warning, the profiles of commits that the repository lacks. */
void import_drop_lost_commits(struct profile_list *profiles, struct repo *repo, const char *file);
/* Sets the commit, tree and commit time of each profile. */
int import_assign_commits(struct profile_list *profiles, const struct import_target *target,
                          const char *file);

#endif
