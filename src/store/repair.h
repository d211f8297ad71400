/*
 * Repairing a store. Damaged files are set aside, and what they held comes back from sound copies
 * and from a remote; lost folders and refs are rebuilt from the intact files. It may be cut off at
 * any moment, and run again.
 */
#ifndef PERF_STORE_REPAIR_H
#define PERF_STORE_REPAIR_H

#include "store/survey.h"
#include "vcs/repo.h"

struct repair_request {
    const struct repo *repo;
    const char *remote; /* a name, a URL or a path; NULL for origin, if that can be reached */
    bool drops;         /* what cannot be restored */
};

/* `out` lists each damage with what became of it. Free it whatever the result. */
int repair_store(struct survey *out, struct store *store, const struct repair_request *request);

#endif
