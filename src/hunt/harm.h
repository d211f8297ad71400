/* What a growth in the counts costs in the plain build, and whether the base has it too. */
#ifndef PERF_HUNT_HARM_H
#define PERF_HUNT_HARM_H

#include "hunt/suspect.h"

/* Returns 1 if the plain build's time or memory grows as well. */
int harm_measure(struct finding *finding, const struct suspect *suspect);
/* The base has it if it costs nearly as much there, or if the same function grows as steeply. */
int harm_look_in_base(struct finding *finding, const struct suspect *suspect);

#endif
