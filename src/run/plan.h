/* Which jobs run at which targets, and in what order: `paths:`, the shard, and then the store. */
#ifndef PERF_RUN_PLAN_H
#define PERF_RUN_PLAN_H

#include <stddef.h>

#include "run/collect.h"

/*
 * Splitting work among machines that never talk, and ordering it. It is all arithmetic on places
 * in the config and in the history: neither the store nor the machine has a say.
 */
struct shard {
    size_t index; /* from 0 */
    size_t count;
};

/* Reads K/N, where K counts from 1. */
int shard_parse(struct shard *out, const char *text);

/*
 * The index of the shard that measures a job at a commit. With enough jobs, each stays on one
 * shard. With fewer, each is dealt out over as few shards as an even load allows.
 */
size_t shard_of(size_t shard_count, size_t job, size_t job_count, size_t commit);

/* Fills `order` with 0 to count - 1: both ends, the middle, the quarters, and so on. */
void shard_order_coarse_first(size_t *order, size_t count);

struct plan_request {
    const struct run_context *context;
    const struct target *targets; /* newest first */
    size_t target_count;
    const struct job *const *jobs; /* in the config's order */
    size_t job_count;
    struct shard shard; /* zeroed for all of the work */
    /*
     * Commits between the targets were left out. A job's paths are then compared with the next
     * older target, and at the oldest with `base`; without a base, the oldest is measured.
     */
    bool has_gaps;
    struct object_id base;
    bool is_forced;
    bool is_coarse_first; /* rather than oldest first */
};

int plan_tasks(struct task_list *tasks, const struct plan_request *request);

#endif
