/*
 * Turning a suspicious run into a finding, or into nothing. Each function shrinks the pattern,
 * confirms the fault on larger inputs and on the plain build, and adds a finding unless one of the
 * same cause is there.
 */
#ifndef PERF_HUNT_EXAMINE_H
#define PERF_HUNT_EXAMINE_H

#include "hunt/builds.h"
#include "hunt/findings.h"

/* What one run may cost while a fault is confirmed, in instructions. */
#define EXAMINE_COST_LIMIT 2e9

struct examiner {
    struct builds *builds;
    struct pool *pool; /* the counted one */
    struct corpus *corpus;
    struct findings *findings;
    struct trial empty; /* a run without input */
    double cost_limit;  /* of a run in the search */
    size_t uncounted_looks;
};

/* growth.c. The counter ran too often in `trial`, against a run at half its size. */
int examine_growth(struct examiner *examiner, const struct trial *trial, uint32_t counter);

/* samples.c. Moves `place` to the project's line within which such a run mostly is, if one shows.
 */
int examine_callers(struct source_place *place, struct examiner *examiner,
                    const struct trial *trial);
/* Warns, once, if the time of code that is not counted grew too fast between the two. */
int examine_uncounted(struct examiner *examiner, const struct trial *small,
                      const struct trial *large);

/* crashes.c. The stack was deeper in `trial` than at half its size. */
int examine_stack(struct examiner *examiner, const struct trial *trial);
int examine_crash(struct examiner *examiner, const struct trial *trial);
/* The pattern passes the search's limit at all sizes. */
int examine_hang(struct examiner *examiner, const struct pattern *pattern);
/* Whether the stack grew enough from one run to the other to be worth a look. */
bool stack_has_grown(const struct trial *small, const struct trial *large);

#endif
