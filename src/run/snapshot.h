/*
 * A project's config and overlay as they were when commits were queued. The commits of one hook
 * share a snapshot. Taking one starts no process, and copies only a small overlay: a large one is
 * pieced together later (see scratch_overlay_source). `state` is as in run_context.h.
 */
#ifndef PERF_RUN_SNAPSHOT_H
#define PERF_RUN_SNAPSHOT_H

#include <stdint.h>

#include "vcs/scratch.h"

struct snapshot {
    int64_t stamp;  /* names the moment of queueing; see worker.c */
    char *config;   /* the path of the copy */
    char *prefix;   /* the project's folder, relative to the top of the tree */
    bool is_linked; /* see approval.h */
    struct scratch_overlay_source overlay;
};

/* `config` is the file's path within the project. Returns the snapshot's name, or NULL. */
char *snapshot_take(const char *state, const struct repo *repo, const char *prefix,
                    const char *config, int64_t stamp);
/* False if there is no whole one of that name, which may be NULL. Free `out` either way. */
bool snapshot_read(struct snapshot *out, const char *state, const char *name);
void snapshot_free(struct snapshot *snapshot);
/* Removes those that no queued commit needs. */
void snapshot_sweep(const char *state);

#endif
