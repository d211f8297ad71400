/* Deleting what lies unused under the git directory. `state` is as in run_context.h. */
#ifndef PERF_RUN_TRIM_H
#define PERF_RUN_TRIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct trim {
    const char *state;
    int64_t unused_since_ns;
    bool is_dry_run;

    /* What went, or would go. */
    size_t checkouts, files;
    uint64_t bytes;
};

/* Scratch checkouts, and the objects of WORK's trees. The caller holds the measure lock. */
int trim_scratch(struct trim *trim);
int trim_caches(struct trim *trim);

#endif
