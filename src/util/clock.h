/* The two clocks, in nanoseconds. */
#ifndef PERF_UTIL_CLOCK_H
#define PERF_UTIL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

static inline int64_t clock_ns_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return clock_ns_of(now);
}

/* For durations. */
static inline int64_t clock_steady_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* Since 1970. */
static inline int64_t clock_epoch_ns(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

/* Whether the TSC ticks evenly through sleep states, and the kernel has not found it unstable. */
bool clock_has_invariant_tsc(void);

/* Returns early on a signal. */
static inline void clock_sleep_ms(long milliseconds)
{
    const struct timespec pause = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    nanosleep(&pause, NULL);
}

#endif
