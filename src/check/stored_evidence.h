/* What the history adds to two stored profiles: pairings, the usual level, and gaps. */
#ifndef PERF_CHECK_STORED_EVIDENCE_H
#define PERF_CHECK_STORED_EVIDENCE_H

#include "check/comparison.h"
#include "history/lineage.h"

/* Zero it, and set `search`. It keeps the timelines of the two commits that were asked for last. */
struct stored_history {
    const struct previous_search *search;
    struct lineage old, new;
};

void stored_history_free(struct stored_history *history);
/* The timeline that ends at a commit, which is the new side. It is empty if it cannot be read. */
const struct lineage *stored_history_of_new(struct stored_history *history, const char *commit);

struct evidence_request {
    struct stored_history *history; /* or NULL */
    const struct profile_header *old, *new;
    const struct series *series; /* the new side's */
    const struct gate_settings *gate;
    struct comparison *comparison; /* for warnings */
};

/*
 * Takes a change that was judged by the two sides' noisy values alone. Pairings that lead from one
 * to the other replace that verdict. Without them, it must also hold against the old side's
 * ancestors and their noise.
 */
void stored_evidence_apply(struct change *change, const struct evidence_request *request);

/* Warns of each step since `old` that lies in unmeasured commits, in the jobs that are selected. */
void stored_evidence_tell_gaps(struct comparison *comparison, struct stored_history *history,
                               const char *old, const char *new, const struct strlist *job_globs);

#endif
