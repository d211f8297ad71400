/* What one run of rewritten code left in its folder: the ledger, and each module's counters. */
#ifndef PERF_COUNTS_COUNTED_RUN_H
#define PERF_COUNTS_COUNTED_RUN_H

#include "collectors/runtime/counts/layout.h"
#include "symbols/code_scopes.h"

/* A record of a module's map whose code ran. */
struct counted_record {
    uint64_t address;
    enum counts_record kind;
    uint64_t weight;
    uint64_t counter; /* its offset in slot 0 */
    uint64_t count;   /* over all slots */
};

struct counted_module {
    uint64_t id;
    char *path;
    struct counted_record *records; /* by address */
    size_t count, capacity;
    /* After counted_run_place. */
    struct code_address *places; /* one for each record */
    struct code_scopes scopes;
};

struct counted_run {
    struct counts_ledger *ledger;
    struct counted_module *modules;
    size_t count, capacity;
    double slot_costs[COUNTS_SLOTS]; /* in instructions */
    double library_cost;             /* the part of them that comes from the model */
    struct strlist foreign_files;    /* linked into a module, but not counted */
    struct strlist unreadable;       /* modules that are gone, or have lost their map */
    bool keeps_all;                  /* private */
};

/* Makes `folder` ready for a run. */
int counted_run_prepare(const char *folder, bool wants_samples);
/* Free `out` whatever the result. */
int counted_run_read(struct counted_run *out, const char *folder);
/* The same, but with the records of code that did not run too. */
int counted_run_read_maps(struct counted_run *out, const char *folder);
/* Finds the source of each record, which takes far longer than the totals. A module that has
 * its places keeps them. */
void counted_run_place(struct counted_run *run);
void counted_run_free(struct counted_run *run);

/* In instructions. It is 0 for the kinds that only tell of calls. */
double counted_record_cost(const struct counted_record *record, uint64_t count);
/* The instructions that ran in the region of this name, or in the whole run for NULL. */
double counted_run_cost(const struct counted_run *run, const char *region);
/* The CPU time that the samples found in counted code; negative if they ran out of room. */
double counted_run_sampled_ns(const struct counted_run *run);

#endif
