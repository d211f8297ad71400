/* Comparing profiles that were measured at different moments: stored ones, and files. */
#ifndef PERF_CHECK_STORED_H
#define PERF_CHECK_STORED_H

#include "check/stored_evidence.h"
#include "run/job.h"

struct stored_request {
    const struct profile_list *old, *new;
    const struct job_list *jobs; /* for their `check:` settings; or NULL */
    const struct options *gate;  /* what the command line gave, over gate_settings_table; or NULL */
    bool crosses_keys;           /* compares other machines and definitions too, with a warning */
    bool ignores_names; /* for files: a lone profile, or a lone thing measured, pairs with the other
                         */
    const struct strlist *metrics;  /* globs of details that are to be compared too; or NULL */
    struct stored_history *history; /* NULL judges the two sides by themselves */
};

/* Adds to `out`. */
void stored_compare(struct comparison *out, const struct stored_request *request);

#endif
