/* One-offs: commands from the command line that got no name. Their words may hold secrets. */
#ifndef PERF_PROFILE_ONE_OFF_H
#define PERF_PROFILE_ONE_OFF_H

#include "profile/profile.h"

/* For a profile that does not say: whether it has a command alone, and is named after that. */
bool one_off_is_likely(const struct profile_header *header);

/* Adds a job of the config to a set. `command` may be NULL. */
void one_off_note_job(struct names *configured, const char *name, const char *command);
/* A one-off with the name and the command of a configured job tells nothing new, and is public. */
bool one_off_is_private(const struct profile_header *header, const struct names *configured);

#endif
