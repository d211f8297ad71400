/* Judging a series by two sets of rules at once, when a change edits its own. */
#ifndef PERF_POLICY_STRICTER_H
#define PERF_POLICY_STRICTER_H

#include "policy/gate.h"
#include "profile/traits.h"

/* How one config has a series judged. */
struct strictness {
    struct traits traits; /* with that config's ruling */
    const struct gate_settings *gate;
};

/* The ruling that, under the new side's gate, is as strict as either in every way. */
struct ruling stricter_join(const struct strictness *old, const struct strictness *new);
/* How the new one is looser, as in "its threshold went from 3% to 50%"; or NULL. */
char *stricter_describe_loosening(const struct strictness *old, const struct strictness *new);

#endif
