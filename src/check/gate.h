/* The whole of a check: the comparison, the change's edits to the config, limits and acceptances.
 */
#ifndef PERF_CHECK_GATE_H
#define PERF_CHECK_GATE_H

#include "check/revisions.h"

/* Adds to `out`. */
int gate_judge(struct comparison *out, const struct gate_request *request, const struct target *old,
               const struct target *new);

#endif
