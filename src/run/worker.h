/*
 * The background worker. It takes the queued commits one at a time, gives way to any command that
 * wants to measure, and ends when the queue is empty. `state` is as in run_context.h.
 */
#ifndef PERF_RUN_WORKER_H
#define PERF_RUN_WORKER_H

#include "run/queue.h"
#include "run/snapshot.h"

enum entry_fate {
    ENTRY_REMOVED,
    ENTRY_HELD, /* until the user approves the config */
    ENTRY_KEPT, /* after an error that the user can mend; the worker then ends */
};

struct worker {
    const char *state;
    void *context;
    /* Called with the measure lock held, and in the environment that the commit was queued in. */
    int (*serve)(enum entry_fate *fate, void *context, const struct queue_entry *entry,
                 struct snapshot *snapshot);
    void (*after_queue)(void *context);
};

/* ERROR_NOT_FOUND if another worker has the queue. */
int worker_run(const struct worker *worker);
/* Starts `perf worker` in `folder`. `store` replaces PERF_STORE if that is set. `stamp` may be 0.
 */
int worker_start(const char *folder, const char *store, int64_t stamp);
/* Empties the queue and stops the job that runs. Returns the number of entries dropped. */
size_t worker_cancel(const char *state);

#endif
