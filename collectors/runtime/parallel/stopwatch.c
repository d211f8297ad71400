/* SPDX-License-Identifier: MIT */
#include "collectors/runtime/parallel/stopwatch.h"

#include <sys/resource.h>

/* Over this long, an error of one reading of the clocks is a few parts in ten thousand. */
enum { RATE_NS = 200000, PAIR_TRIES = 4 };

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static struct thread_usage read_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    const int64_t cpu_ns = read_ns(CLOCK_THREAD_CPUTIME_ID);
    return (struct thread_usage){read_ns(CLOCK_MONOTONIC), cpu_ns, usage.ru_nvcsw};
}

/* Both clocks at one moment: of a few tries, the one that was least interrupted. */
static void read_pair(uint64_t *ticks, int64_t *ns, bool uses_tsc)
{
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < PAIR_TRIES; i++) {
        const uint64_t before = runtime_ticks(uses_tsc);
        const int64_t now = read_ns(CLOCK_MONOTONIC);
        const uint64_t taken = runtime_ticks(uses_tsc) - before;
        if (taken <= least) {
            least = taken;
            *ticks = before + taken / 2;
            *ns = now;
        }
    }
}

void stopwatch_start(struct stopwatch *watch, bool uses_tsc)
{
    *watch = (struct stopwatch){.ns_per_tick = 1, .uses_tsc = uses_tsc};
    read_pair(&watch->first_ticks, &watch->first_ns, watch->uses_tsc);
    watch->usage = read_usage();
    stopwatch_restart(watch);
}

void stopwatch_find_rate(struct stopwatch *watch)
{
    if (!watch->uses_tsc)
        return;
    uint64_t ticks = 0;
    int64_t ns = 0;
    do
        read_pair(&ticks, &ns, true);
    while (ns - watch->first_ns < RATE_NS);
    watch->ns_per_tick = (double)(ns - watch->first_ns) / (double)(ticks - watch->first_ticks);
}

void stopwatch_restart(struct stopwatch *watch)
{
    watch->pauses = 0;
    watch->lap_began = runtime_ticks(watch->uses_tsc);
}

void stopwatch_pause(struct stopwatch *watch)
{
    if (!watch->pauses++)
        watch->paused_at = runtime_ticks(watch->uses_tsc);
}

/* Takes the time that was lost since the last look out of an interval that has just ended. */
static uint64_t without_lost_time(struct stopwatch *watch, uint64_t time_ns)
{
    const struct thread_usage before = watch->usage;
    const struct thread_usage now = watch->usage = read_usage();
    const int64_t lost = (now.wall_ns - before.wall_ns) - (now.cpu_ns - before.cpu_ns);
    if (now.sleeps != before.sleeps || lost <= 0)
        return time_ns;
    return (uint64_t)lost < time_ns ? time_ns - (uint64_t)lost : 0;
}

void stopwatch_resume(struct stopwatch *watch)
{
    if (--watch->pauses)
        return;
    uint64_t now = runtime_ticks(watch->uses_tsc);
    if ((double)(now - watch->paused_at) * watch->ns_per_tick >= STOPWATCH_LONG_NS) {
        /* What was lost in the pause must not be taken out of a lap as well. */
        watch->usage = read_usage();
        now = runtime_ticks(watch->uses_tsc);
    }
    watch->lap_began += now - watch->paused_at;
}

uint64_t stopwatch_end_long_lap(struct stopwatch *watch, uint64_t time_ns)
{
    time_ns = without_lost_time(watch, time_ns);
    if (!watch->pauses)
        stopwatch_restart(watch);
    return time_ns;
}
