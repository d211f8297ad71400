/*
 * A profile's conditions: what shapes its numbers, but belongs neither to its commit nor to its
 * key. Two profiles of one key go into one series, but if their conditions differ, what changed
 * between them cannot be blamed on a commit.
 */
#ifndef PERF_PROFILE_CONDITIONS_H
#define PERF_PROFILE_CONDITIONS_H

#include "profile/profile.h"

/* The names in a header's `conditions`. The last three begin a name. */
#define CONDITION_CHECKOUT "checkout" /* every profile that records conditions has this one */
#define CONDITION_OVERLAY "overlay"
#define CONDITION_PROCESSOR "processor"
#define CONDITION_OPTIONS "collector's options"
#define CONDITION_VARIABLE "$"
#define CONDITION_FILE "file "
#define CONDITION_COMPILER "compiler "

/* The header's conditions and its compiler as one text, which is equal where they are. */
NEVER_NULL char *conditions_text(const struct profile_header *header);
/*
 * Names what differs between two such texts, as in "the overlay and $CFLAGS"; NULL if nothing is
 * known to. The caller frees it.
 */
char *conditions_difference(const char *old, const char *new);
/* The same for two headers. */
char *conditions_difference_of(const struct profile_header *old, const struct profile_header *new);

#endif
