/* What the files of the store share. */
#ifndef PERF_STORE_INTERNAL_H
#define PERF_STORE_INTERNAL_H

#include <git2.h>

#include "store/store.h"

#define STORE_FORMAT_FILE "format"
/* A folder with an empty file for each commit that has records. */
#define STORE_RECORD_INDEX "recorded"
#define STORE_EARLIEST_TRAILER "\nEarliest: "
#define STORE_CURE "run 'perf fsck --repair'"

/* Files to flock, in the order in which they are taken. */
#define STORE_PACKING_LOCK "gc.lock"      /* one gc or repair at a time */
#define STORE_REMOTE_LOCK "remote.lock"   /* one push or pull at a time */
#define STORE_OBJECTS_LOCK "objects.lock" /* a transfer keeps objects from being deleted */
#define STORE_WRITE_LOCK "lock"           /* one writer at a time */

enum store_side { STORE_SHARED, STORE_LOCAL, STORE_SIDES };

/* One of the two refs, as last read. */
struct store_tip {
    git_commit *commit; /* NULL while the ref does not exist */
    git_tree *tree;
    git_tree *recorded; /* the index of records, once it was needed */
    int64_t earliest;
    bool has_witness;

    /* What the open write will add. */
    git_tree_update *updates;
    size_t update_count, update_capacity;
    int64_t earliest_update;
};

struct store {
    char *path;
    char *worktree;
    char *project;              /* its folder; NULL at the top */
    git_repository *repository; /* NULL while the store does not exist */
    git_odb *objects;
    struct store_tip tips[STORE_SIDES];
    uint64_t packs_stamp;         /* of the packs that `objects` was opened with */
    struct names planned_records; /* their paths, in the open write */
    struct batch *batch;          /* see objects.h; `objects` owns it */
    int lock_fd;
    bool has_grown;
    bool is_write_unfinished;
    struct names warnings; /* those given so far */
};

const char *store_ref_name(enum store_side side);
/* The folder of a commit's profiles in the tree. */
char *store_folder_of(const struct store *store, const char *commit);
/* Sets `out` to NULL if there is no such folder. */
int store_find_folder(git_tree **out, struct store *store, const git_tree *root,
                      const char *folder);
bool store_is_profile_name(const char *name);
/* The length of the kind that a record's name begins with; 0 for any other name. */
size_t store_record_kind_length(const char *name);
/* These add a file to the open write or drop one, and take `path` over. */
void store_plan_file(struct store_tip *tip, const char *path, const git_oid *blob);
void store_forget_plan(struct store_tip *tip);
void store_forget_tip(struct store_tip *tip);
void store_plan_removal(struct store_tip *tip, const char *path);
int store_plan_format(struct store *store, struct store_tip *tip);
/* Writes the blob that states our format version. Fails as libgit2 does. */
int store_write_format(git_oid *out, struct store *store);
/* The format version that a root tree states: 0 if none, and -1 if its blob is lost. */
long store_read_format(const struct store *store, const git_tree *tree);
/* The `earliest` that a commit of the store was made with, or 0. */
int64_t store_read_earliest(const git_commit *commit);
/* Makes a commit of the store, and moves no ref. `parent` may be NULL. Fails as libgit2 does. */
int store_make_commit(git_oid *out, struct store *store, const char *subject, int64_t earliest,
                      const git_tree *tree, const git_commit *parent);
/* The same for what is planned for `tip`, on top of its commit, with the batch written. */
int store_commit_plan(git_oid *out, struct store *store, const char *subject,
                      const struct store_tip *tip);
/* Sets an error that says what was being done and what libgit2 reported. */
int store_fail(const struct store *store, const char *action);
/* Sets an error that names the lost part and the cure. */
int store_fail_damaged(const struct store *store, const char *part);

/* Adds the names of the refs that begin with `prefix`. */
int store_list_refs(struct strlist *names, struct store *store, const char *prefix);
/* As file_lock, on a file in the store's folder. */
int store_lock_named(const struct store *store, const char *name, int operation);
/* Syncs a file or a folder. */
int store_sync_path(const char *path);
/* Forgets packs that were deleted, whose objects a write would otherwise take for stored. */
int store_renew_objects(struct store *store);
/*
 * For a reader that misses a folder: gc may have deleted what its snapshot led to. Moves on to
 * the refs as they are now, and returns whether they differ.
 */
bool store_catch_up(struct store *store);

/* The steps of store_begin and store_refresh, for a store that may be damaged. */
int store_lock(struct store *store);
int store_connect(struct store *store);
void store_disconnect(struct store *store);
/* After a failure the tip holds as much as could be read. */
int store_read_tip(struct store *store, enum store_side side);
/* An empty file that says that the ref was made, so that its loss is noticed. */
char *store_witness_path(const struct store *store, enum store_side side);
/* Writes the repository's fixed files and folders into `git_dir`. */
int store_write_frame(const char *git_dir);

#endif
