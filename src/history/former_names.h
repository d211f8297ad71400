/* A job's `was:`, by which profiles that were stored under a former name count as today's job's. */
#ifndef PERF_HISTORY_FORMER_NAMES_H
#define PERF_HISTORY_FORMER_NAMES_H

#include "config/config.h"
#include "profile/profile.h"

/*
 * Gives the profile the name and definition of the job that succeeds it, if one does. Only what has
 * been read changes, and never the store. `config` may be NULL.
 */
void former_names_apply(struct profile *profile, const struct config *config);
/* Changes when the above would give another result. */
uint64_t former_names_hash(uint64_t hash, const struct config *config);

#endif
