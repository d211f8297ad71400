/* Seeded random numbers (SplitMix64): `struct random random = {seed};` repeats for equal seeds. */
#ifndef PERF_UTIL_RANDOM_H
#define PERF_UTIL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From 0 to limit - 1. */
static inline size_t random_below(struct random *random, size_t limit)
{
    return limit ? (size_t)(random_next(random) % limit) : 0;
}

/* From 0 up to, but never, 1. */
static inline double random_unit(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static inline void random_shuffle(struct random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        const size_t chosen = random_below(random, count);
        const size_t item = items[chosen];
        items[chosen] = items[count - 1];
        items[count - 1] = item;
    }
}

#endif
