/* The files that a job names and its commit does not hold, such as $root/big.json. */
#ifndef PERF_RUN_OUTSIDE_FILES_H
#define PERF_RUN_OUTSIDE_FILES_H

#include "run/job.h"
#include "run/run_context.h"

/* Adds a condition for each, with a digest of its content. The job runs in `folder`. */
void outside_files_digest(struct strlist *conditions, const struct job *job,
                          const struct run_context *context, const char *folder);

#endif
