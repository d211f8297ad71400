/* Rules with `since`, which stop a creep of steps that are each too small to count. */
#ifndef PERF_CHECK_CREEP_H
#define PERF_CHECK_CREEP_H

#include "check/revisions.h"

/*
 * Compares the new side with each such rule's tag, less what has been accepted since, and makes a
 * regression of each series that is over the rule's threshold. `jobs` has the rules.
 */
int creep_judge(struct comparison *out, const struct gate_request *request,
                const struct job_list *jobs, const struct target *new);

#endif
