#include "support.h"

#include <stdio.h>
#include <stdlib.h>

void require(bool condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

void *reallocate(void *memory, size_t size)
{
    memory = realloc(memory, size);
    require(memory != NULL, "out of memory");
    return memory;
}

size_t parse_count(const char *text, size_t max)
{
    char *end = NULL;
    const size_t count = strtoul(text, &end, 10);
    if (count == 0 || count > max || *end) {
        fprintf(stderr, "'%s' is not a number from 1 to %zu\n", text, max);
        exit(1);
    }
    return count;
}

size_t size_argument(int argc, char **argv)
{
    require(argc == 2, "give one argument: the number of keys");
    return parse_count(argv[1], KEYS_MAX);
}

/* Each step can be undone, so no two indexes collide. */
uint32_t key_at(size_t index)
{
    uint32_t key = (uint32_t)index * 2654435761U;
    key = (key ^ key >> 16) * 2246822519U;
    return key ^ key >> 13;
}

size_t random_below(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((*state >> 32) * limit >> 32);
}
