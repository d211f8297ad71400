/* What `perf gc` does, and the worker does unasked once the store's files have piled up. */
#ifndef PERF_CLI_UPKEEP_H
#define PERF_CLI_UPKEEP_H

#include "cli/project.h"
#include "run/trim.h"
#include "store/drop.h"
#include "store/gc.h"

/* How long what is not used is kept, unless the user says otherwise. */
#define UPKEEP_DAYS 14

struct upkeep {
    int64_t days;
    bool is_dry_run, drops_unreachable, is_unasked;
    bool has_lock; /* without it, scratch checkouts may be in use, and stay */

    struct drop_list old_work, unreachable;
    struct trim trim;
    struct gc_report packing;
};

int upkeep_run(struct upkeep *upkeep, struct project *project);
void upkeep_free(struct upkeep *upkeep);

/* Cheap enough to ask after each command that wrote. After a failure it says no for a day. */
bool upkeep_is_due(const struct project *project);
/* For the worker. It gives way to any command that wants to measure, and notes a failure. */
void upkeep_run_unasked(struct project *project);

#endif
