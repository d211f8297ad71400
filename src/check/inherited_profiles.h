/* A commit that a job's `paths:` skipped has the results of the last commit that touched them. */
#ifndef PERF_CHECK_INHERITED_PROFILES_H
#define PERF_CHECK_INHERITED_PROFILES_H

#include "history/history.h"
#include "run/job.h"
#include "run/run_context.h"

/* Adds them to the commit's own `profiles`, for the jobs that `glob` (or NULL) matches. */
int inherited_profiles_add(struct profile_list *profiles, const struct run_context *context,
                           const struct history *history, const struct job_list *jobs,
                           const char *commit, const struct strlist *job_globs);

#endif
