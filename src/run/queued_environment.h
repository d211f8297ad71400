/*
 * A commit is measured in the environment that it was queued in. That may hold secrets, so it is
 * never written down: the process that the hook started stays for as long as the worker does, and
 * the worker reads that process's environment. A stamp, which is a time, names each hook's run.
 */
#ifndef PERF_RUN_QUEUED_ENVIRONMENT_H
#define PERF_RUN_QUEUED_ENVIRONMENT_H

#include <stdint.h>

#include "util/strlist.h"

/* How the hook tells the stamp to the process that it starts. */
#define QUEUED_STAMP_VARIABLE "PERF_QUEUED_AT"

/* Takes the stamp out of our environment; 0 if there is none. */
int64_t queued_environment_take_stamp(void);
/* Offers ours, until the returned descriptor is closed. */
int queued_environment_offer(const char *state, int64_t stamp);
/* Makes the one with that stamp ours, if it is still on offer, and adds ours to `saved`. */
void queued_environment_adopt(struct strlist *saved, const char *state, int64_t stamp);
/* Undoes that, and frees `saved`. */
void queued_environment_restore(struct strlist *saved);

#endif
