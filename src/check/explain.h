/* Giving the changes of a comparison their causes. */
#ifndef PERF_CHECK_EXPLAIN_H
#define PERF_CHECK_EXPLAIN_H

#include "check/comparison.h"
#include "run/pairs.h"
#include "run/workspace.h"

/* For the changes from `first` on, which are those of these profiles. Trouble is only a warning. */
void explain_changes(struct comparison *comparison, size_t first,
                     const struct profile profiles[SIDES], struct workspaces workspaces[SIDES]);
/* The same for stored counts. Those of trees that this clone lacks get no causes. */
void explain_stored_changes(struct comparison *comparison, const struct run_context *context,
                            const struct profile_list *old_list,
                            const struct profile_list *new_list);

#endif
