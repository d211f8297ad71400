/* Which jobs run at which targets, and in what order: `paths:`, the shard, and then the store. */
#ifndef PERF_RUN_PLAN_H
#define PERF_RUN_PLAN_H

#include "run/collect.h"
#include "run/shard.h"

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
    bool is_in_order; /* oldest first, rather than coarse first */
};

int plan_tasks(struct task_list *tasks, const struct plan_request *request);

#endif
