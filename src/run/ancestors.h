/* Choosing the earlier commits that a commit is paired with, along its first parents. */
#ifndef PERF_RUN_ANCESTORS_H
#define PERF_RUN_ANCESTORS_H

#include "run/job.h"
#include "run/run_context.h"

/* Reads a commit's profile of the job, if it has a successful one. Free `out` in either case. */
bool ancestors_read_profile(struct profile *out, const struct run_context *context,
                            const char *commit, const struct job *job);
/* The same for the nearest ancestor of `commit` that has one. */
bool ancestors_find_measured(struct profile *out, const struct run_context *context,
                             const char *commit, const struct job *job);
/*
 * Whether the commit after `base` is due for a tie, and with which commit. That is the last one
 * whose timings changed, so that a slow drift adds up until a tie finds it, and errors do not.
 */
bool ancestors_find_anchor(struct object_id *out, const struct run_context *context,
                           const struct profile *base, const struct job *job);
/* Whether one of the profile's pairings found a change in a timing. */
bool ancestors_is_anchor(const struct profile *profile);

#endif
