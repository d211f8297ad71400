/* Sorts a log of SIZE lines that arrived slightly out of order, and checks the result. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "sort.h"

enum {
    LINE_SIZE = 16,
    LINES_MAX = 4000000,
    DELAY_MAX = 64, /* how many places late a line can be */
    REPEATS = 32,   /* so that sorting outweighs starting the process */
};

void *allocate(size_t count, size_t item_size)
{
    void *memory = calloc(count, item_size);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* Each line is a timestamp. The generator is seeded, so every run sorts the same log. */
static char *make_log(size_t count)
{
    char *log = allocate(count, LINE_SIZE);
    uint32_t random = 1;
    for (size_t i = 0; i < count; i++) {
        random = random * 1664525 + 1013904223;
        const unsigned time = (unsigned)i * 1000 + (random >> 8) % (DELAY_MAX * 1000);
        snprintf(log + i * LINE_SIZE, LINE_SIZE, "%010u", time);
    }
    return log;
}

/* Whether the lines are in order, with each line of the log there once. */
static bool is_sorted_log(const char *const *lines, const char *log, size_t count)
{
    bool *seen = allocate(count, sizeof(*seen));
    bool is_right = true;
    for (size_t i = 0; i < count && is_right; i++) {
        const size_t number = (size_t)(lines[i] - log) / LINE_SIZE;
        is_right = !seen[number] && (i == 0 || !comes_before(lines[i], lines[i - 1]));
        seen[number] = true;
    }
    free(seen);
    return is_right;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const size_t count = argc == 2 ? strtoul(argv[1], &end, 10) : 0;
    if (count == 0 || count > LINES_MAX || *end) {
        fprintf(stderr, "usage: %s SIZE, from 1 to %d\n", argv[0], LINES_MAX);
        return 2;
    }
    char *log = make_log(count);
    const char **lines = allocate(count, sizeof(*lines));
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (size_t i = 0; i < count; i++)
            lines[i] = log + i * LINE_SIZE;
        sort_lines(lines, count);
    }
    const bool is_right = is_sorted_log(lines, log, count);
    if (!is_right)
        fprintf(stderr, "%s: the result is not the sorted log\n", argv[0]);
    free(lines);
    free(log);
    return is_right ? 0 : 1;
}
