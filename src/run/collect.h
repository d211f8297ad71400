/* Collecting: for each target and job, build, measure, postprocess and store. It needs the measure
 * lock. */
#ifndef PERF_RUN_COLLECT_H
#define PERF_RUN_COLLECT_H

#include "run/job.h"
#include "run/run_context.h"
#include "run/workspace.h"

enum task_state {
    TASK_TO_DO,
    TASK_STORED,
    TASK_STORED_OTHERWISE, /* with other options or sizes, which are no part of the key */
    TASK_FAILED_BEFORE,    /* with these very settings, so that another try would be in vain */
    TASK_UNTOUCHED,        /* the commit touches none of the job's paths */
    TASK_TOO_OLD,          /* the commit does not descend from the job's `since` */
};

struct task {
    const struct target *target;
    const struct job *job;
    enum task_state state;
    bool is_forced;
    size_t suite_size; /* for a test's job: how many tests its suite has at the target */
};

struct task_list {
    struct task *items; /* those of one target stand together */
    size_t count, capacity;
};

/* Adds a task for each of `jobs`, noting what is already stored unless `is_forced`. */
int collect_plan(struct task_list *tasks, const struct run_context *context,
                 const struct target *target, const struct job *const *jobs, size_t job_count,
                 bool is_forced);

/*
 * Reads the target's successful profile of the job, if it was collected with today's options and
 * under today's conditions. Free `out` whatever the result.
 */
bool collect_read_current(struct profile *out, struct workspaces *workspaces,
                          const struct job *job);

/* Told of each task: `profile` is what was just stored, or NULL if it was skipped. */
typedef int collect_observer(void *payload, const struct task *task, const struct profile *profile);

/* Each profile is stored as soon as it is done. A job that fails is stored too, and is no error. */
int collect_run(const struct run_context *context, const struct task_list *tasks,
                collect_observer *observe, void *payload);

#endif
