/*
 * Comparing one job over each stretch of a range that no acceptance covers. The range is cut before
 * and after each accepting commit. Where a merged branch holds one, that branch is cut likewise,
 * and the merge answers for whatever it costs beyond its branch.
 */
#ifndef PERF_CHECK_UNACCEPTED_H
#define PERF_CHECK_UNACCEPTED_H

#include "check/revisions.h"
#include "history/acceptance.h"

struct unaccepted_request {
    const struct gate_request *gate;
    const struct acceptance_list *acceptances; /* all of the range */
    const char *job;
    const char *old, *new; /* full ids, or WORK */
};

struct unaccepted {
    struct comparison parts; /* the changes of every stretch */
    struct strlist ranges;   /* for each of those, "1a2b3c4..5d6e7f8" */
    bool has_gaps;           /* a stretch was shortened, as the job has no result at its end */
};

/* Free `out` whatever the result. */
int unaccepted_compare(struct unaccepted *out, const struct unaccepted_request *request);
void unaccepted_free(struct unaccepted *unaccepted);

#endif
