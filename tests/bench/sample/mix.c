/* Sorts, hashes and recurses in batches of a few milliseconds, and appends their times to a file.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define APART __attribute__((noinline))
enum { COUNT = 2000 };

static unsigned values[COUNT], state = 1;

APART static void fill(void)
{
    for (int i = 0; i < 40 * COUNT; i++)
        values[i % COUNT] = state = state * 1664525 + 1013904223;
}

APART static void insert_all(void)
{
    for (int i = 1; i < COUNT; i++) {
        const unsigned value = values[i];
        int at = i;
        for (; at && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
}

APART static unsigned descend(unsigned depth, unsigned seed)
{
    return depth ? descend(depth - 1, descend(depth - 1, seed) + 1) ^ depth : seed * 31;
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    FILE *times = argc == 3 ? fopen(argv[2], "a") : NULL;
    if (!times)
        return 2;
    for (long batch = strtol(argv[1], NULL, 10); batch > 0; batch--) {
        const double start = now_ms();
        for (int turn = 0; turn < 3; turn++) {
            fill();
            insert_all();
            state += descend(15, values[0]);
        }
        fprintf(times, "%f\n", now_ms() - start);
    }
    return fclose(times) != 0;
}
