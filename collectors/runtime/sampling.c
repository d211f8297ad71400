/* SPDX-License-Identifier: MIT */
/*
 * Reservoir sampling, one reservoir for each function and power of two of sizes, so that small
 * sizes are not crowded out. The hooks only count down to the next call to keep, which comes ever
 * more rarely.
 */
#include "collectors/runtime/runtime.h"

enum {
    OVERHEAD_DOUBT = 16, /* nested hooks are known to one part in this, so no call reads as less */
    THROTTLE_AFTER_CALLS = 1000,
    THROTTLE_BELOW_HOOKS = 4, /* a call shorter than this many timed hooks is mostly overhead */
    THROTTLED_EVERY = 31,     /* a prime, so that it falls in step with few loops */
};

static uint64_t next_random(struct recorder *recorder)
{
    uint64_t bits = recorder->random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* -ln u for a uniform u, without libm: the exponent gives whole octaves, and a series the rest. */
static double next_exponential(struct recorder *recorder)
{
    const uint64_t bits = next_random(recorder) | 1;
    const int octaves = __builtin_clzll(bits);
    const double mantissa = (double)(bits << octaves >> 11) * 0x1p-53; /* from a half to one */
    const double z = (1 - mantissa) / (1 + mantissa);
    const double z2 = z * z;
    return octaves * 0.6931471805599453 + 2 * z * (1 + z2 * (1.0 / 3 + z2 * (1.0 / 5 + z2 / 7)));
}

/* Call t is kept with chance capacity / t, so the next one lies a factor e^(x / capacity) on. */
static uint64_t choose_next_kept(struct recorder *recorder, uint64_t seen, uint64_t capacity)
{
    if (seen < capacity)
        return seen + 1;
    const double x = next_exponential(recorder) / (double)capacity;
    const double growth = x * (1 + x / 2 * (1 + x / 3));
    return seen + 1 + (uint64_t)(((double)seen + 0.5 - (double)capacity / 2) * growth);
}

static struct runtime_reservoir *add_reservoir(struct recorder *recorder, uint32_t function,
                                               size_t stratum)
{
    const struct runtime_plan *plan = this_process.plan;
    struct runtime_arena *arena = recorder->arena;
    if (stratum == STRATUM_DISCARDED)
        return recorder->discarded;
    if (runtime_reservoir_offset(arena->reservoir_count + 1, plan->reservoir_capacity) >
        plan->arena_bytes) {
        arena->is_full = true;
        return recorder->discarded;
    }
    struct runtime_reservoir *reservoir =
        (void *)((char *)arena +
                 runtime_reservoir_offset(arena->reservoir_count, plan->reservoir_capacity));
    reservoir->function = function;
    reservoir->stratum = (uint32_t)stratum;
    atomic_signal_fence(memory_order_seq_cst);
    arena->reservoir_count++;
    return reservoir;
}

static void throttle_if_short(struct runtime_node *node)
{
    if (!this_process.plan->throttles || node->every != 1 || node->timed < THROTTLE_AFTER_CALLS ||
        node->total / (int64_t)node->timed >= THROTTLE_BELOW_HOOKS * this_process.costs.timed)
        return;
    node->settled_calls = node->calls;
    node->settled_total += node->total;
    node->total = 0;
    node->timed = 0;
    node->every = THROTTLED_EVERY;
}

/*
 * The open call has proved long. Whether it was interrupted or the function has changed its ways,
 * it must not stand for the short calls that were only counted, so those are settled without it.
 */
void sampling_stop_throttling(struct runtime_node *node)
{
    if (!this_process.plan->throttles || node->every == 1)
        return;
    const double ended = (double)(node->calls - 1 - node->settled_calls) - (double)node->abandoned;
    if (node->timed && ended > 0)
        node->settled_total += (int64_t)((double)node->total * ended / (double)node->timed);
    node->settled_calls = node->calls - 1;
    node->total = 0;
    node->timed = 0;
    node->every = 1;
    node->next_timed = node->calls + 1;
}

void sampling_keep(const struct frame *frame, size_t stratum, int64_t elapsed)
{
    struct recorder *recorder = this_thread.recorder;
    struct runtime_node *node = frame->node;
    const uint64_t capacity = this_process.plan->reservoir_capacity;
    const uint64_t begin = process_ticks();
    if (!node->strata[stratum])
        node->strata[stratum] = add_reservoir(recorder, node->function, stratum);
    struct runtime_reservoir *reservoir = node->strata[stratum];
    const int64_t overhead = this_thread.debt - frame->debt;
    const struct runtime_sample sample = {
        frame->size - 1, elapsed > overhead / OVERHEAD_DOUBT ? elapsed : overhead / OVERHEAD_DOUBT};
    reservoir->seen++;
    reservoir->seen_total += sample.elapsed;
    if (sample.elapsed >= reservoir->worst.elapsed || reservoir->seen == 1)
        reservoir->worst = sample;
    if (reservoir == recorder->discarded) {
        reservoir->next_kept =
            reservoir->seen + THROTTLE_AFTER_CALLS + next_random(recorder) % THROTTLED_EVERY;
    } else if (reservoir->seen >= reservoir->next_kept) {
        const bool has_room = reservoir->count < capacity;
        reservoir->samples[has_room ? reservoir->count : next_random(recorder) % capacity] = sample;
        atomic_signal_fence(memory_order_seq_cst);
        reservoir->count += has_room;
        reservoir->elapsed_sum += elapsed;
        reservoir->overhead_sum += overhead;
        reservoir->next_kept = choose_next_kept(recorder, reservoir->seen, capacity);
    }
    throttle_if_short(node);
    waits_excuse_slow_path(begin);
}
