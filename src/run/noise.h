/* What disturbs timings on this machine, from /proc and /sys. What they do not tell is left out. */
#ifndef PERF_RUN_NOISE_H
#define PERF_RUN_NOISE_H

#include <stdint.h>

#include "plugin/checkup.h"

/* `root` is the folder that holds proc and sys; "" for the real ones. */
void noise_examine(struct checkup *out, const char *root);
void noise_judge_disk(struct checkup *out, const char *folder, uint64_t free_bytes);

#endif
