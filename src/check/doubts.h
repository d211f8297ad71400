/*
 * A busy machine often leaves some series undecided. They keep a check from passing only where
 * nothing else was shown of their job's speed, or where they lean too far to be chance.
 */
#ifndef PERF_CHECK_DOUBTS_H
#define PERF_CHECK_DOUBTS_H

#include "check/comparison.h"

/* Whether the job has an undecided series, and no decided timing or count of instructions. */
bool doubts_lack_evidence(const struct comparison *comparison, const char *job);
/* Sets `is_excused` on the others, and says what was and was not shown. */
void doubts_weigh(struct comparison *comparison);

#endif
