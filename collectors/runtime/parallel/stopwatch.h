/* SPDX-License-Identifier: MIT */
/*
 * Times one thread's segments, with one reading of the clock for each. Time in which the thread
 * was ready to run, but had to leave its processor to another, is left out. Sleep counts.
 */
#ifndef PERF_RUNTIME_PARALLEL_STOPWATCH_H
#define PERF_RUNTIME_PARALLEL_STOPWATCH_H

#include "collectors/runtime/layout.h"

/* Asking the kernel takes a microsecond, and no other thread's turn is much shorter than this. */
enum { STOPWATCH_LONG_NS = 50000 };

struct thread_usage {
    int64_t wall_ns, cpu_ns;
    long sleeps;
};

struct stopwatch {
    uint64_t lap_began, paused_at; /* ticks */
    double ns_per_tick;
    bool uses_tsc;
    unsigned pauses;
    uint64_t first_ticks;
    int64_t first_ns;
    struct thread_usage usage; /* when it was last asked for */
};

void stopwatch_start(struct stopwatch *watch, bool uses_tsc);
/* Once, before the first lap ends. It may take a moment. */
void stopwatch_find_rate(struct stopwatch *watch);
/* Begins a lap now, and ends all pauses. */
void stopwatch_restart(struct stopwatch *watch);
void stopwatch_pause(struct stopwatch *watch);
void stopwatch_resume(struct stopwatch *watch);
uint64_t stopwatch_end_long_lap(struct stopwatch *watch, uint64_t time_ns);

/* Returns the lap's time in ns, and begins the next. */
static inline uint64_t stopwatch_lap(struct stopwatch *watch)
{
    const uint64_t now = watch->pauses ? watch->paused_at : runtime_ticks(watch->uses_tsc);
    const int64_t ticks = (int64_t)(now - watch->lap_began);
    const uint64_t time = ticks > 0 ? (uint64_t)(int64_t)((double)ticks * watch->ns_per_tick) : 0;
    watch->lap_began = now;
    return time < STOPWATCH_LONG_NS ? time : stopwatch_end_long_lap(watch, time);
}

#endif
