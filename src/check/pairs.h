/* Turning what runs in pairs showed into the changes of a comparison. */
#ifndef PERF_CHECK_PAIRS_H
#define PERF_CHECK_PAIRS_H

#include "check/comparison.h"
#include "plugin/postprocessor.h"
#include "run/pairs.h"

/* After the last look. The pipeline gives the classes. */
void pairs_conclude(struct comparison *out, struct pairs *pairs, const struct pipeline *pipeline);
/*
 * The same from two commits' collected profiles, which it changes. Returns false and adds nothing
 * unless the new one's pairings with the old commit answer all that `gate` asks.
 */
bool pairs_conclude_stored(struct comparison *out, struct profile profiles[SIDES],
                           const struct gate_settings *gate, const struct pipeline *pipeline);

#endif
