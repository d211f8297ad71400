/* The files that a job names and its commit does not hold, such as $root/big.json. */
#ifndef PERF_RUN_OUTSIDE_FILES_H
#define PERF_RUN_OUTSIDE_FILES_H

#include "run/workspace.h"

/* Adds a condition for each, with a digest of its content. The job runs in `folder`. */
void outside_files_digest(struct strlist *conditions, const struct job *job,
                          const struct run_context *context, const char *folder);
/*
 * If the job names a program that was written outside the checkout since the build began, the
 * reason why two commits cannot run in turns; or else NULL.
 */
char *outside_files_find_built(const struct job *job, const struct run_context *context,
                               const struct workspace *built);

#endif
