/* usage: loop BATCHES FILE
 *
 * Calls an empty function in batches, and appends to FILE what a call took in the fastest batch, in
 * nanoseconds. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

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

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    double best = INFINITY;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        const uint64_t start = now_ns();
        call_batch();
        const double each = (double)(now_ns() - start) / BATCH_CALLS;
        best = each < best ? each : best;
    }
    FILE *out = fopen(argv[2], "a");
    if (!out)
        return 1;
    const bool is_written = fprintf(out, "%f\n", best) > 0;
    return fclose(out) == 0 && is_written ? 0 : 1;
}
