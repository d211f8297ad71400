/* One run of a git hook: finding the commits that it is about, and queueing them. */
#ifndef PERF_RUN_HOOK_EVENT_H
#define PERF_RUN_HOOK_EVENT_H

#include <stdint.h>

#include "vcs/repo.h"

struct hook_event {
    const struct repo *repo;
    const char *state;        /* see run_context.h */
    int64_t stamp;            /* see queued_environment.h */
    struct strlist roots;     /* the folders with a config: the top, and those of a monorepo */
    struct strlist snapshots; /* a name for each root, once a commit is queued; "" for none */
};

/* False, with nothing to free, if the working tree has no project. */
bool hook_event_init(struct hook_event *out, const struct repo *repo, const char *state);
/* `argument` is the first that git gave the hook. For post-rewrite it reads git's list on stdin. */
int hook_event_queue(struct hook_event *event, const char *hook, const char *argument);
void hook_event_free(struct hook_event *event);

#endif
