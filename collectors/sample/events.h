/* Samples from the software clock of perf_event_open, of every program that this thread starts. */
#ifndef PERF_SAMPLE_EVENTS_H
#define PERF_SAMPLE_EVENTS_H

#include "collectors/sample/stacks.h"

/* The kernel follows children only with an event for each processor. */
struct clock_events {
    struct ring *rings;
    size_t count, capacity;
    size_t ring_bytes;
    char *record; /* one that wraps around its ring is put together here */
    bool has_seen_exec;
};

/* The errno with which the kernel refuses such an event, or 0. */
int clock_events_refusal(void);
/* Close them whatever the result. */
int clock_events_open(struct clock_events *out, int64_t period_ns);
/* Takes what has come so far. */
void clock_events_read(struct clock_events *events, struct stacks *stacks);
void clock_events_close(struct clock_events *events);

#endif
