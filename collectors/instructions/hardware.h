/* Counting a run's instructions with the processor's own counter. */
#ifndef PERF_INSTRUCTIONS_HARDWARE_H
#define PERF_INSTRUCTIONS_HARDWARE_H

#include "plugin/collector.h"

/* Why the counter cannot be opened, as an errno; or 0. */
int hardware_refusal(void);
/* Whether it also counts, and on every core. */
bool hardware_is_reliable(void);
/* What profiles record as their method. */
const char *hardware_method(void);

/* Sets `count`, unless the run fails. */
int hardware_count(double *count, struct collection *collection, const struct collector_run *run);

#endif
