/* SPDX-License-Identifier: MIT */
/* The life of a thread's tables: its first call, its end, a fork, and the program's exit. */
#include "collectors/runtime/runtime.h"

#include <pthread.h>

static _Atomic(struct recorder *) recorders;
static pthread_key_t thread_end;

static void end_thread(void *recorder)
{
    if (recorder != this_thread.recorder)
        return; /* from before a fork */
    this_thread.busy = THREAD_OFF;
    unwind_all(false);
    thread_attach(NULL);
    ((struct recorder *)recorder)->is_taken = false;
    this_thread.busy = THREAD_NEW;
}

/* The calls that are open belong to the parent, and so do the arenas. */
static void start_anew_in_child(void)
{
    this_thread.busy = THREAD_NEW;
    thread_attach(NULL);
    recorders = NULL;
}

/* It runs on the thread that called exit(), whose calls end here. */
__attribute__((destructor(101))) static void end_program(void)
{
    if (this_thread.busy)
        return;
    this_thread.busy = THREAD_OFF;
    unwind_all(true);
    this_thread.busy = 0;
}

static void start_process(void)
{
    pthread_key_create(&thread_end, end_thread);
    pthread_atfork(NULL, NULL, start_anew_in_child);
    calibration_run();
}

static struct recorder *take_recorder(void)
{
    for (struct recorder *idle = recorders; idle; idle = idle->next)
        if (!atomic_exchange(&idle->is_taken, true))
            return idle;
    struct recorder *recorder = recorder_create(true);
    if (!recorder)
        return NULL;
    recorder->is_taken = true;
    recorder->next = recorders;
    while (!atomic_compare_exchange_weak(&recorders, &recorder->next, recorder))
        continue;
    return recorder;
}

bool thread_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
    struct recorder *recorder = take_recorder();
    if (recorder)
        pthread_setspecific(thread_end, recorder);
    if (recorder && this_process.plan->counts_instructions)
        recorder->arena->lacks_clock |= !perf_counts_claim_clock || !perf_counts_claim_clock();
    thread_attach(recorder);
    return recorder != NULL;
}

void recorders_forget_edges(void)
{
    if (this_thread.top)
        this_thread.top[1].function = 0;
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        for (size_t i = 0; i < EDGE_SLOTS; i++)
            if (recorder->edges[i].function)
                recorder->edges[i].function = 0;
}
