/* SPDX-License-Identifier: MIT */
/*
 * The hooks for Google Benchmark and Catch2; see src/instrument/assembler/frameworks.h. Both choose
 * their number of iterations by the clock. So that counts repeat, they are shown times that make
 * them run the two loops of loops.h, and no more.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collectors/runtime/counts/loops.h"

enum framework { FRAMEWORK_UNKNOWN, FRAMEWORK_NONE, FRAMEWORK_GOOGLE, FRAMEWORK_CATCH2 };

enum {
    NS_PER_SECOND = 1000000000,
    /* With LOOPS_GOOGLE_MIN_TIME, no time asks for ten times the iterations, and this for twice. */
    DOUBLING_NS = 700000,
    BURST_READS = 1000,
    BURST_GAP_NS = 20000,
    BURST_STEP_NS = 100000,
};
static const int64_t ENOUGH_NS = INT64_C(10000) * NS_PER_SECOND;

static enum framework framework(void)
{
    static _Atomic enum framework known;
    if (known == FRAMEWORK_UNKNOWN) {
        const char *name = getenv(LOOPS_VARIABLE);
        known = !name                             ? FRAMEWORK_NONE
                : strcmp(name, LOOPS_CATCH2) == 0 ? FRAMEWORK_CATCH2
                                                  : FRAMEWORK_GOOGLE;
    }
    return known;
}

/* The start of benchmark::State, which its inline functions have relied on since 1.4. */
struct google_state {
    int64_t total_iterations, batch_leftover, max_iterations;
};
typedef void state_function(struct google_state *state);

/* While the library starts or stops its timer, every clock shows one second plus this. */
static _Thread_local const int64_t *shown_ns;

static void call_showing(state_function *function, struct google_state *state, int64_t ns)
{
    loops_step_out();
    shown_ns = &ns;
    function(state);
    shown_ns = NULL;
}

/* NOLINTBEGIN(misc-unused-parameters): the thunks pass the real function in fourth place */
#define STATE_HOOK(name)                                                         \
    COUNTS_EXPORT void name(struct google_state *state, long second, long third, \
                            state_function *real)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

STATE_HOOK(perf_counts_start_loop)
{
    if (framework() != FRAMEWORK_GOOGLE) {
        real(state);
        return;
    }
    call_showing(real, state, 0); /* it returns once all threads have come */
    loops_open();
    loops_step_in();
}

STATE_HOOK(perf_counts_finish_loop)
{
    if (framework() != FRAMEWORK_GOOGLE) {
        real(state);
        return;
    }
    const bool is_last = state->max_iterations >= HEAVY_LOOP_ITERATIONS;
    loops_step_out();
    loops_add_iterations((uint64_t)(state->max_iterations + state->batch_leftover));
    call_showing(real, state, is_last ? ENOUGH_NS : loops_are_heavy() ? DOUBLING_NS : 0);
    loops_close(is_last);
    loops_step_in();
}

STATE_HOOK(perf_counts_pause_loop)
{
    if (framework() == FRAMEWORK_GOOGLE)
        call_showing(real, state, 0);
    else
        real(state);
}

STATE_HOOK(perf_counts_resume_loop)
{
    if (framework() != FRAMEWORK_GOOGLE) {
        real(state);
        return;
    }
    call_showing(real, state, 0);
    loops_step_in();
}

COUNTS_EXPORT void perf_counts_set_loop_time(struct google_state *state, long second, long third,
                                             void (*real)(struct google_state *, double),
                                             double seconds)
{
    if (framework() != FRAMEWORK_GOOGLE) {
        real(state, seconds);
        return;
    }
    const bool was_running = loops_are_running();
    if (was_running)
        loops_step_out();
    loops_note_own_clock();
    real(state,
         state->max_iterations >= HEAVY_LOOP_ITERATIONS ? (double)ENOUGH_NS / NS_PER_SECOND : 0);
    if (was_running)
        loops_step_in();
}
/* NOLINTEND(misc-unused-parameters) */

/* Catch2's ChronometerModel, whose first two virtual functions bracket the loop. */
struct catch_meter {
    void (*const *functions)(struct catch_meter *meter);
    int64_t started_ns, finished_ns;
};
typedef void case_function(const void *benchmark, struct catch_meter *meter, int iterations);

struct own_meter {
    struct catch_meter meter;
    int iterations;
    bool is_heavy;
};

static void start_meter(struct catch_meter *meter)
{
    (void)meter;
    loops_step_out();
    loops_open();
    loops_step_in();
}

static void finish_meter(struct catch_meter *meter)
{
    struct own_meter *own = (struct own_meter *)meter;
    loops_step_out();
    loops_add_iterations((uint64_t)own->iterations);
    own->is_heavy = own->iterations == 1 && loops_are_heavy();
    loops_close(own->iterations > 1);
    loops_step_in();
}

static _Atomic bool has_seen_case;

/* Catch2 calls a case once to plan, if that takes long enough, and then once for its one sample. */
COUNTS_EXPORT void perf_counts_call_case(const void *benchmark, struct catch_meter *meter,
                                         int iterations, case_function *real)
{
    static void (*const functions[])(struct catch_meter *) = {start_meter, finish_meter};
    static bool expects_sample;
    if (framework() != FRAMEWORK_CATCH2) {
        real(benchmark, meter, iterations);
        return;
    }
    has_seen_case = true;
    if (!expects_sample) {
        struct own_meter own = {{functions}, 1};
        loops_begin_case();
        real(benchmark, &own.meter, own.iterations);
        own.iterations = own.is_heavy ? HEAVY_LOOP_ITERATIONS : LOOP_ITERATIONS;
        real(benchmark, &own.meter, own.iterations);
        /* The data of later cases must not depend on what this one drew. */
        srand(1); /* NOLINT(cert-msc*) */
    }
    expects_sample = !expects_sample;
    meter->started_ns = 0;
    meter->finished_ns = ENOUGH_NS;
}

static void add_ns(struct timespec *time, int64_t ns)
{
    ns += time->tv_nsec;
    *time = (struct timespec){time->tv_sec + ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

/* Before its first case, Catch2 studies the clock for a second or two. Such a burst of reads is
 * hurried along. */
static void hurry_bursts(struct timespec *time)
{
    static _Thread_local int64_t last_ns, reads, lead_ns;
    const int64_t ns = time->tv_sec * NS_PER_SECOND + time->tv_nsec;
    reads = ns - last_ns < BURST_GAP_NS ? reads + 1 : 0;
    last_ns = ns;
    lead_ns += reads > BURST_READS ? BURST_STEP_NS : 0;
    add_ns(time, lead_ns);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-*): the names are the linker's and
 * libc's */
typedef int clock_function(clockid_t clock, struct timespec *time);
#ifdef COUNTS_STATIC
clock_function __real_clock_gettime, __wrap_clock_gettime;
#define clock_gettime __wrap_clock_gettime
#endif

int loops_read_clock(clockid_t clock, struct timespec *time)
{
#ifdef COUNTS_STATIC
    return __real_clock_gettime(clock, time);
#else
    static clock_function *_Atomic next;
    if (!next) {
        const void *symbol = dlsym(RTLD_NEXT, "clock_gettime");
        clock_function *found = NULL;
        memcpy(&found, &symbol, sizeof(found));
        next = found;
    }
    return next(clock, time);
#endif
}

COUNTS_EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (shown_ns) {
        *time = (struct timespec){1};
        add_ns(time, *shown_ns);
        return 0;
    }
    /* That may be a pause which link-time optimisation has inlined. */
    if (loops_are_running() &&
        (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID))
        loops_spoil();
    const int result = loops_read_clock(clock, time);
    if (!result && clock == CLOCK_MONOTONIC && !has_seen_case && framework() == FRAMEWORK_CATCH2)
        hurry_bursts(time);
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-*) */
