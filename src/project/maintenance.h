/* What `perf gc` does, and the worker does unasked once the store's files have piled up. */
#ifndef PERF_PROJECT_MAINTENANCE_H
#define PERF_PROJECT_MAINTENANCE_H

#include "project/project.h"
#include "run/trim.h"
#include "store/drop.h"
#include "store/gc.h"

/* How long what is not used is kept, unless the user says otherwise. */
#define MAINTENANCE_DAYS 14

struct maintenance {
    int64_t days;
    bool is_dry_run, drops_unreachable, is_unasked;
    bool has_lock; /* without it, scratch checkouts may be in use, and stay */

    struct drop_list old_work, unreachable;
    struct trim trim;
    struct gc_report packing;
};

int maintenance_run(struct maintenance *maintenance, struct project *project);
void maintenance_free(struct maintenance *maintenance);

/* Cheap enough to ask after each command that wrote. After a failure it says no for a day. */
bool maintenance_is_due(const struct project *project);
/*
 * A command that may have written to the store calls this last, even after an error, whose message
 * it keeps. If the worker cannot be started, the next write tries again.
 */
void maintenance_start_if_due(const struct project *project);
/* For the worker. It gives way to any command that wants to measure, and notes a failure. */
void maintenance_run_unasked(struct project *project);

#endif
