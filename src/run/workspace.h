/*
 * Checking out and building. Each kind of build has a few scratch checkouts, its slots, which are
 * cleaned of all but the config's `keep` before each build. Jobs that ask for the same build of a
 * target share it. A special build is a kind of its own, and never runs in the user's tree. All of
 * this needs the lock of measure_lock.h.
 */
#ifndef PERF_RUN_WORKSPACE_H
#define PERF_RUN_WORKSPACE_H

#include "run/job.h"
#include "run/run_context.h"

/*
 * Says that the last build ended in good order, and holds where the checkout was then: what is kept
 * of a build has absolute paths. A checkout without it, or in another place, starts anew.
 */
#define WORKSPACE_BUILT_MARK ".git/perf-built"

/* Builds and setups are not measured, so the job's timeout is not theirs; this ends a hung one. */
#define WORKSPACE_TIMEOUT_NS (INT64_C(4) * 3600 * 1000000000)

struct workspace {
    uint64_t kind;  /* equal for jobs that can share the build */
    char *folder;   /* where the job's commands run */
    char *checkout; /* the top of its scratch checkout, or NULL */
    char *compiler;
    struct strlist conditions; /* those of the build; see profile/conditions.h */
    struct outcome outcome;    /* of the build */
    int64_t begun_ns;          /* as files are stamped; 0 if no build ran, or it was kept */
};

/* The builds of one target. Set the first group of fields and zero the rest. */
struct workspaces {
    const struct run_context *context;
    const struct target *target;
    const char *slots; /* the letters of those that it may take, the preferred one first */
    const struct workspaces *partner; /* whose slots it must not take; or NULL */
    struct object_id spared;          /* a commit whose build it should not replace; may be none */
    bool takes_kept;                  /* a build of the target that is still in a slot will do */

    struct object_id tree; /* the target's, with the overlay */
    struct workspace **items;
    size_t count, capacity;
};

/* The tree that is checked out: the target's, with the overlay. */
int workspaces_tree(const struct object_id **tree, struct workspaces *workspaces);
/* Checks out and builds for `job`, unless that is done. A failed build is an outcome, no error. */
int workspaces_prepare(const struct workspace **out, struct workspaces *workspaces,
                       const struct job *job);
/* The same, but a workspace that jobs have run in is made what its build left again. */
int workspaces_renew(const struct workspace **out, struct workspaces *workspaces,
                     const struct job *job);
/* Adds the conditions that a build for `job` would have now, without building. */
int workspaces_list_conditions(struct strlist *conditions, struct workspaces *workspaces,
                               const struct job *job);
void workspaces_free(struct workspaces *workspaces);

/* Whether a workspace's folder is in a checkout of ours, and not in the user's tree. */
bool workspace_is_scratch(const struct run_context *context, const char *folder);

#endif
