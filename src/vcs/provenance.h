/*
 * Tells the commits that were made in this repository from those that came from elsewhere. Names
 * and addresses can be forged, so only the reflogs count. Without them, every commit is foreign.
 */
#ifndef PERF_VCS_PROVENANCE_H
#define PERF_VCS_PROVENANCE_H

#include "vcs/repo.h"

/*
 * Calls `visit` with the text of `path` at each foreign commit that changed it, on any branch,
 * merged or not. The path is relative to the top of the tree. It fails for a file that git
 * converts, whose text in a commit is not the one that is checked out.
 */
int provenance_visit_foreign_versions(const struct repo *repo, const char *path,
                                      void (*visit)(void *context, const char *text, size_t length),
                                      void *context);
/* Whether every commit in `from`..`to` was made here. */
int provenance_range_is_own(bool *out, const struct repo *repo, const struct object_id *from,
                            const struct object_id *to);

/* Fills `out` with a digest of each text under `path`, which no stranger can make collide. */
int provenance_digest(struct object_id *out, const char *path, const struct strlist *texts);

#endif
