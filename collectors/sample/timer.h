/* Samples from a timer's signal, which a preloaded library takes and appends to a file. */
#ifndef PERF_SAMPLE_TIMER_H
#define PERF_SAMPLE_TIMER_H

#include "collectors/sample/stacks.h"
#include "util/supervise.h"

struct timer {
    int fd;
    int64_t taken; /* bytes of the file */
    char *record;
};

/* The period that can be had: timers on CPU time fire only at the kernel's ticks. */
int64_t timer_period(int64_t wanted_ns);
/* Makes `command` load the library. Close the timer whatever the result. */
int timer_open(struct timer *out, struct supervised_command *command, const char *scratch,
               int64_t period_ns);
/* Takes what has come so far. */
void timer_read(struct timer *timer, struct stacks *stacks);
void timer_close(struct timer *timer);

#endif
