#include "sorts.h"

#include <stdbool.h>

/* A hook in a helper would add a cost for each range, which is linear and hides the logarithm. */
#define UNTIMED __attribute__((no_instrument_function))

void insertion_sort(uint32_t *keys, size_t count)
{
    for (size_t sorted = 1; sorted < count; sorted++) {
        const uint32_t key = keys[sorted];
        size_t hole = sorted;
        for (; hole > 0 && key < keys[hole - 1]; hole--)
            keys[hole] = keys[hole - 1];
        keys[hole] = key;
    }
}

/* Theory counts comparisons. A call for each, as in qsort, makes them most of the cost. */
UNTIMED __attribute__((noinline)) static bool comes_before(uint32_t left, uint32_t right)
{
    return left < right;
}

/* Hoare's partition. Returns how many keys are in the lower part. */
UNTIMED static size_t partition(uint32_t *keys, size_t count, uint32_t pivot)
{
    for (size_t low = 0, high = count - 1;; low++, high--) {
        while (comes_before(keys[low], pivot))
            low++;
        while (comes_before(pivot, keys[high]))
            high--;
        if (low >= high)
            return high + 1;
        const uint32_t key = keys[low];
        keys[low] = keys[high];
        keys[high] = key;
    }
}

/* Recurses only into the smaller part, so the stack stays shallow whatever the pivots are. */
UNTIMED static void quicksort(uint32_t *keys, size_t count, bool is_pivot_first)
{
    while (count > 1) {
        const size_t lower = partition(keys, count, keys[is_pivot_first ? 0 : (count - 1) / 2]);
        if (lower < count - lower) {
            quicksort(keys, lower, is_pivot_first);
            keys += lower;
            count -= lower;
        } else {
            quicksort(keys + lower, count - lower, is_pivot_first);
            count = lower;
        }
    }
}

void quicksort_edge(uint32_t *keys, size_t count)
{
    quicksort(keys, count, true);
}

void quicksort_middle(uint32_t *keys, size_t count)
{
    quicksort(keys, count, false);
}
