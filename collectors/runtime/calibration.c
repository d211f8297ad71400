/* SPDX-License-Identifier: MIT */
/* Measures the hooks on an empty call, in this very process, before its first call is timed. */
#include "collectors/runtime/runtime.h"

enum { BATCHES = 8, BATCH_CALLS = 256 };

/* Only their addresses matter, which must not share a slot in the hooks' cache. */
static _Alignas(16) char dummy_functions[2][16];

static void (*volatile enter_hook)(void *, void *) = __cyg_profile_func_enter;
static void (*volatile exit_hook)(void *, void *) = __cyg_profile_func_exit;

/* These two stand for the PLT, through which the program's calls go. */
static __attribute__((noinline)) void call_enter_hook(void *function, void *site)
{
    enter_hook(function, site);
}

static __attribute__((noinline)) void call_exit_hook(void *function, void *site)
{
    exit_hook(function, site);
}

static __attribute__((noinline)) int64_t time_batch(void *function, size_t calls)
{
    const uint64_t begin = process_ticks();
    for (size_t i = 0; i < calls; i++) {
        call_enter_hook(function, NULL);
        call_exit_hook(function, NULL);
    }
    return (int64_t)((process_ticks() - begin) << RUNTIME_TICK_SHIFT) / BATCH_CALLS;
}

static void keep_least(int64_t *least, int64_t value)
{
    *least = value < *least ? value : *least;
}

/* The fastest batch counts, as subtracting too high a cost would wipe out short calls' times. */
static struct runtime_costs measure(struct runtime_node *node)
{
    struct runtime_costs costs = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    for (size_t i = 0; i < BATCHES; i++) {
        node->next_timed = 0;
        node->total = 0;
        keep_least(&costs.timed, time_batch(dummy_functions[0], BATCH_CALLS));
        keep_least(&costs.inner, node->total / BATCH_CALLS);
        node->next_timed = UINT64_MAX;
        keep_least(&costs.counted, time_batch(dummy_functions[0], BATCH_CALLS));
        keep_least(&costs.unselected, time_batch(dummy_functions[1], BATCH_CALLS));
    }
    return costs;
}

void calibration_run(void)
{
    struct recorder *recorder = recorder_create(false);
    if (!recorder)
        return;
    const uintptr_t busy = this_thread.busy;
    selection_remember((uintptr_t)dummy_functions[0], 0);
    selection_remember((uintptr_t)dummy_functions[1], NOT_SELECTED);
    thread_attach(recorder);
    this_thread.next_check = UINT64_MAX;
    this_thread.busy = 0;
    time_batch(dummy_functions[0], 1);

    struct runtime_node *node = tree_find_child(recorder->arena->nodes, 0);
    if (node && node->strata[RUNTIME_STRATUM_UNSIZED]) {
        node->every = 1;
        node->strata[RUNTIME_STRATUM_UNSIZED]->next_kept = UINT64_MAX;
        this_process.costs = measure(node);
    }
    this_thread.busy = busy;
    thread_attach(NULL);
}
