/* SPDX-License-Identifier: MIT */
/*
 * Takes the time in which a thread waited for a core out of its open calls. On a busy machine one
 * such wait is longer than thousands of short calls, and would go to whichever happened to be open.
 */
#include "collectors/runtime/runtime.h"

#include <errno.h>
#include <sys/resource.h>

static struct core_use read_core_use(void)
{
    const int saved_errno = errno;
    struct timespec cpu = {0};
    struct rusage usage = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    getrusage(RUSAGE_THREAD, &usage);
    errno = saved_errno;
    return (struct core_use){.cpu_ns = (int64_t)cpu.tv_sec * 1000000000 + cpu.tv_nsec,
                             .sleeps = usage.ru_nvcsw,
                             .preemptions = usage.ru_nivcsw};
}

/* A sleep is the program's own time, and in a stretch with both the two cannot be told apart. */
static int64_t find_wait(const struct core_use *before, const struct core_use *after, uint64_t now)
{
    if (!before->ticks || after->sleeps != before->sleeps ||
        after->preemptions == before->preemptions)
        return 0;
    return (int64_t)(now - before->ticks) -
           (int64_t)((double)(after->cpu_ns - before->cpu_ns) * this_process.plan->ticks_per_ns);
}

/*
 * A wait cannot lie within a call that is shorter than it. The others are made to start later, as
 * the debt is also what tells how much the hooks have distorted a call.
 */
static void excuse_wait(int64_t wait, uint64_t now)
{
    for (struct frame *frame = this_thread.top; frame != this_thread.recorder->frames; frame--)
        if (frame->start && (int64_t)(now - frame->start) >= wait)
            frame->start += (uint64_t)wait;
}

int64_t waits_check(uint64_t now)
{
    const struct core_use use = read_core_use();
    const int64_t wait = find_wait(&this_thread.core_use, &use, now);
    if (wait > 0)
        excuse_wait(wait, now);
    this_thread.core_use = use;
    this_thread.core_use.ticks = process_ticks();
    this_thread.next_check = this_thread.core_use.ticks + this_process.check_period;
    const int64_t cost = ((int64_t)(this_thread.core_use.ticks - now) << RUNTIME_TICK_SHIFT) +
                         this_process.costs.inner;
    this_thread.debt += cost;
    return cost;
}

void waits_excuse_slow_path(uint64_t begin)
{
    const uint64_t ticks = process_ticks() - begin;
    this_thread.debt += (int64_t)(ticks << RUNTIME_TICK_SHIFT) + this_process.costs.inner;
    /* A long one may hold a wait, which the next check must not take out again. */
    if (ticks >= this_process.check_period && this_thread.core_use.ticks)
        this_thread.core_use.ticks += ticks;
}
