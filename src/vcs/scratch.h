/*
 * Scratch checkouts, and the trees that go into them. git works with the user's repository and
 * settings (so filters and LFS apply), but with an index and an object folder of ours: nothing of
 * the user's is written. Paths are relative to the top of the working tree.
 */
#ifndef PERF_VCS_SCRATCH_H
#define PERF_VCS_SCRATCH_H

#include <stdint.h>

#include "vcs/repo.h"

struct scratch {
    const struct repo *repo;
    const char *folder; /* ours, for objects and indexes */
};

/*
 * The tree of the uncommitted work on top of `base`, which may be none: changed files, and new
 * ones that are not ignored, not large and not the products of a build.
 */
int scratch_tree_of_work(struct object_id *out, const struct scratch *scratch,
                         const struct object_id *base);
/*
 * `base` with the user's files under `paths` laid over it, except for the products of a build. A
 * submodule is laid over it at the commit that the user's index records.
 */
int scratch_tree_with_overlay(struct object_id *out, const struct scratch *scratch,
                              const struct object_id *base, const struct strlist *paths);

/*
 * The user's files at an earlier moment. Without a copy, a file that has not changed since comes
 * from the user's tree, and any other from `head`. An untracked one that has changed is an error.
 */
struct scratch_overlay_source {
    struct object_id head;
    int64_t time_ns;
    char *copy; /* a folder that stands for the top of the tree, or NULL */
};

int scratch_tree_with_earlier_overlay(struct object_id *out, const struct scratch *scratch,
                                      const struct object_id *base, const struct strlist *paths,
                                      const struct scratch_overlay_source *source);

/*
 * Makes the files in `checkout` those of `tree`, touching only what differs, and removes all others
 * but the `kept` paths, which may hold * and ?, or be "." for all. It gets a
 * .git of its own with HEAD at `head`, so that `git describe` in a build tells the truth.
 * Submodules are filled in from the user's clones of them, at any depth.
 */
int scratch_check_out(const struct scratch *scratch, const char *checkout,
                      const struct object_id *tree, const struct object_id *head,
                      const struct strlist *kept);

/* What making trees and checking them out share. */

/* Runs git on our index and objects, without the settings that are about the user's own tree. */
int scratch_git(struct buffer *out, const struct scratch *scratch, const char *index,
                struct git_call call, const char *const *arguments);

#endif
