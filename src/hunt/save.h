/* Turning findings into jobs of the config, which the log and the gate then watch. */
#ifndef PERF_HUNT_SAVE_H
#define PERF_HUNT_SAVE_H

#include "hunt/findings.h"

/* Adds a job to the file for each finding that has none, and sets each finding's `saved_job`. */
int findings_save(struct findings *findings, const struct config *config, const char *path);
/* Whether `job` was saved from a hunt in `other`, or is the same command in another way. */
bool job_is_hunted_with(const struct job *job, const struct job *other);

#endif
