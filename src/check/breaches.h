/* Holding the new side of a comparison against the limits of its rules; see policy/limits.h. */
#ifndef PERF_CHECK_BREACHES_H
#define PERF_CHECK_BREACHES_H

#include "check/comparison.h"
#include "policy/rule.h"

/*
 * Notes each breach of a marked profile on its change, among those from `first` on, or on a new
 * one. It is a regression only if `old`, which may be NULL, was within that limit. That is what
 * those who look for the guilty commit need.
 */
void breaches_judge(struct comparison *comparison, size_t first, const struct profile *old,
                    const struct profile *new);
/* Makes every breach a regression, as the gate needs. */
void breaches_enforce(struct comparison *comparison);

/* Records which of a job's rules match a series of its profile. `rules` may be NULL. */
void breaches_note_rules(struct comparison *comparison, const struct rule_set *rules,
                         const struct profile *profile);
/* Warns of those that matched in no profile. */
void breaches_warn_of_idle_rules(struct comparison *comparison);

#endif
