/* Where measuring happens, and what is measured. */
#ifndef PERF_RUN_RUN_CONTEXT_H
#define PERF_RUN_RUN_CONTEXT_H

#include "run/progress.h"
#include "store/store.h"
#include "vcs/commit.h"

#define PROJECT_CONFIG ".perf/config.yml"

/* It owns nothing. Outside a repository, `repo`, `store` and `state` are NULL. */
struct run_context {
    struct repo *repo;
    struct store *store;
    const char *root;   /* the project's folder in the user's tree */
    const char *prefix; /* the same, relative to the top of the tree; "" for the top */
    const char *state;  /* ours, under the git common directory: checkouts, queue and locks */
    const char *machine;
    const struct strlist *overlay; /* relative to `root` */
    const struct strlist *keep;    /* likewise: what outlives the cleaning of a checkout */
    const struct scratch_overlay_source *overlay_source; /* or NULL for the tree as it is now */
    bool is_background;
    struct progress *progress;
};

/* The code to measure. */
struct target {
    char name[OBJECT_ID_LENGTH + 1]; /* what its profiles are stored under: a full id, or WORK */
    char label[SHORT_ID_LENGTH + 1];
    struct object_id head; /* the commit, or the one that the work is on top of; may be none */
    struct object_id tree; /* none for work that is measured in place */
    int64_t commit_time;
    const char *place; /* the user's own folder to run in, or NULL for a scratch checkout */
};

int target_of_commit(struct target *out, const struct run_context *context,
                     const struct object_id *id);
/* A snapshot of the uncommitted work. It needs the lock of measure_lock.h. */
int target_of_work(struct target *out, const struct run_context *context);
/* The user's own tree: HEAD when no tracked file has changed, and otherwise WORK. */
int target_in_place(struct target *out, const struct run_context *context, const char *place);

/* Sets a header's commit, tree and commit time. */
void target_describe(struct profile_header *header, const struct target *target);

/* Puts the headers that users include on a command's CPATH, after the user's own folders. */
void run_context_offer_headers(struct strlist *env);

#endif
