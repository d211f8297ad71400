/* usage: loop call|clock BATCHES FILE
 *
 * Calls an empty function in batches, and appends to FILE what a call took in the fastest batch, in
 * nanoseconds. With `clock`, each call stands between two bare readings of the fastest clock. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define UNTRACED __attribute__((no_instrument_function))

enum { BATCH_CALLS = 20000 };

__attribute__((noinline)) static void empty(void)
{
    __asm__ volatile("");
}

UNTRACED static uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

UNTRACED static void call_batch(void)
{
    for (int i = 0; i < BATCH_CALLS; i++)
        empty();
}

UNTRACED static void clock_batch(void)
{
    for (int i = 0; i < BATCH_CALLS; i++) {
        now_ns();
        empty();
        now_ns();
    }
}

#ifdef __x86_64__
UNTRACED static void tsc_batch(void)
{
    for (int i = 0; i < BATCH_CALLS; i++) {
        __asm__ volatile("rdtsc" ::: "rax", "rdx");
        empty();
        __asm__ volatile("rdtsc" ::: "rax", "rdx");
    }
}
#endif

typedef void batch_fn(void);

UNTRACED static batch_fn *fastest_clock_batch(void)
{
#ifdef __x86_64__
    const unsigned power_leaf = 0x80000007;
    const unsigned invariant_tsc = 1U << 8;
    unsigned unused = 0;
    unsigned features = 0;
    if (__get_cpuid(power_leaf, &unused, &unused, &unused, &features) && (features & invariant_tsc))
        return tsc_batch;
#endif
    return clock_batch;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    batch_fn *const batch = strcmp(argv[1], "clock") == 0 ? fastest_clock_batch() : call_batch;
    double best = INFINITY;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        const uint64_t start = now_ns();
        batch();
        const double each = (double)(now_ns() - start) / BATCH_CALLS;
        best = each < best ? each : best;
    }
    FILE *out = fopen(argv[3], "a");
    if (!out)
        return 1;
    const bool is_written = fprintf(out, "%f\n", best) > 0;
    return fclose(out) == 0 && is_written ? 0 : 1;
}
