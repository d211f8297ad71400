/* Traits for the series that state none: those of the first release, and of other tools' files. */
#ifndef PERF_PROFILE_INFERRED_TRAITS_H
#define PERF_PROFILE_INFERRED_TRAITS_H

#include "profile/profile.h"

/* It keeps a series' direction, and whether it is a detail. The tree must be complete. */
void profile_infer_traits(struct profile *profile);
/* Gives a profile that is only a call tree a series of its whole cost, so that it can be judged. */
void profile_add_whole_cost(struct profile *profile, const char *name);

#endif
