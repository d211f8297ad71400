/* Sorts SIZE random keys by a merge sort of OpenMP tasks, and checks the result. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS_MAX = 100000000, TASK_KEYS_MIN = 2048 };

static void merge(uint32_t *keys, uint32_t *spare, size_t half, size_t count)
{
    memcpy(spare, keys, half * sizeof(*keys));
    for (size_t left = 0, right = half, out = 0; left < half; out++)
        keys[out] = right < count && keys[right] < spare[left] ? keys[right++] : spare[left++];
}

static void sort(uint32_t *keys, uint32_t *spare, size_t count)
{
    if (count < 2)
        return;
    const size_t half = count / 2;
    if (half < TASK_KEYS_MIN) { /* NOLINT(bugprone-branch-clone): the directives differ */
        sort(keys, spare, half);
        sort(keys + half, spare + half, count - half);
    } else {
#pragma omp task
        sort(keys, spare, half);
#pragma omp task
        sort(keys + half, spare + half, count - half);
#pragma omp taskwait
    }
    merge(keys, spare, half, count);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const size_t count = argc == 2 ? strtoul(argv[1], &end, 10) : 0;
    if (count == 0 || count > KEYS_MAX || *end) {
        fprintf(stderr, "usage: %s SIZE, from 1 to %d\n", argv[0], KEYS_MAX);
        return 2;
    }
    uint32_t *keys = calloc(2 * count, sizeof(*keys));
    if (!keys) {
        perror(argv[0]);
        return 1;
    }
    uint32_t random = 1, sum = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = random = random * 1664525 + 1013904223;
        sum += random;
    }

#pragma omp parallel
#pragma omp single nowait
    sort(keys, keys + count, count);

    size_t sorted = 0;
    while (sorted < count && (sorted == 0 || keys[sorted - 1] <= keys[sorted]))
        sum -= keys[sorted++];
    free(keys);
    if (sorted == count && sum == 0)
        return 0;
    fprintf(stderr, "%s: the result is not the sorted keys\n", argv[0]);
    return 1;
}
