/* The user's consent to a config's commands: see run/approval.h. */
#ifndef PERF_PROJECT_APPROVE_H
#define PERF_PROJECT_APPROVE_H

#include "project/project.h"

/*
 * Lets the loaded config run unasked from now on, and queues the commits that waited for that.
 * A failure is only a warning.
 */
void approve_config(const struct project *project);
/* Whether the loaded config may run unasked. */
int approve_check(bool *out, const struct project *project, bool is_linked);

#endif
