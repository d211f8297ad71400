/* Sorts the keys 0 to SIZE - 1 several times, from the given order, and checks each result. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "../structures/support.h"
#include "sorts.h"

#define USAGE "usage: sort_keys insertion|edge|middle sorted|reversed|random SIZE"

enum {
    REPEATS_MIN = 4,
    KEYS_IN_ALL = 8192, /* small sizes repeat more, so that the cold first calls are few */
};
enum order { SORTED, REVERSED, RANDOM };

typedef void sort_function(uint32_t *keys, size_t count);

static sort_function *parse_sort(const char *name)
{
    if (strcmp(name, "insertion") == 0)
        return insertion_sort;
    if (strcmp(name, "edge") == 0)
        return quicksort_edge;
    require(strcmp(name, "middle") == 0, USAGE);
    return quicksort_middle;
}

static enum order parse_order(const char *name)
{
    if (strcmp(name, "sorted") == 0)
        return SORTED;
    if (strcmp(name, "reversed") == 0)
        return REVERSED;
    require(strcmp(name, "random") == 0, USAGE);
    return RANDOM;
}

static void arrange(uint32_t *keys, size_t count, enum order order, uint64_t *random)
{
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint32_t)(order == REVERSED ? count - 1 - i : i);
    for (size_t i = 1; order == RANDOM && i < count; i++) {
        const size_t other = random_below(random, i + 1);
        const uint32_t key = keys[i];
        keys[i] = keys[other];
        keys[other] = key;
    }
}

static bool is_sorted(const uint32_t *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != i)
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    require(argc == 4, USAGE);
    sort_function *const sort = parse_sort(argv[1]);
    const enum order order = parse_order(argv[2]);
    const size_t size = parse_count(argv[3], KEYS_MAX);
    uint32_t *keys = reallocate(NULL, size * sizeof(*keys));
    uint64_t random = size;
    for (size_t repeat = 0; repeat < REPEATS_MIN || repeat * size < KEYS_IN_ALL; repeat++) {
        arrange(keys, size, order, &random);
        sort(keys, size);
        require(is_sorted(keys, size), "the keys are not sorted");
    }
    free(keys);
    return 0;
}
