/* Comparing two revisions by what the store has of them. */
#ifndef PERF_CHECK_STORED_REVISIONS_H
#define PERF_CHECK_STORED_REVISIONS_H

#include "check/stored.h"
#include "history/history.h"
#include "run/workspace.h"

struct revisions_request {
    const struct run_context *context;
    const struct history *history;
    const struct target *old, *new;
    const struct strlist *job_globs;
    struct stored_request rules; /* its profiles are ignored, and its jobs are required */
    /* If set, only imported profiles are compared, and the names of their jobs are added here. */
    struct strlist *imported_jobs;
};

/* Adds to `out`. Sets `lacks_damaged` if a job is on one side only, and the other has damage. */
int stored_revisions_compare(struct comparison *out, bool *lacks_damaged,
                             const struct revisions_request *request);

#endif
