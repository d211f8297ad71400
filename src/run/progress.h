/* The progress line, with an estimate of the time left. It shows only on a terminal. */
#ifndef PERF_RUN_PROGRESS_H
#define PERF_RUN_PROGRESS_H

#include <stdint.h>

#include "util/alloc.h"

struct progress {
    size_t done, total; /* tasks */
    double share;       /* of the present task, from 0 to 1 */
    int64_t started_ns, drawn_ns;
    char task[160];
    char step[64];
};

void progress_start(struct progress *progress, size_t total);
void progress_begin_task(struct progress *progress, const char *format, ...) PRINTF_LIKE(2, 3);
void progress_step(struct progress *progress, double share, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Redraws; it has the shape of a supervised command's tick. */
void progress_tick(void *progress);
/* Counts the task as done, and clears the line. */
void progress_end_task(struct progress *progress);

#endif
