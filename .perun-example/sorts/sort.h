/* Sorting the lines of a log. Each program links main.c with one definition of sort_lines. */
#ifndef SORT_H
#define SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

void sort_lines(const char **lines, size_t count);

/* Zeroed memory; ends the program if there is none. */
void *allocate(size_t count, size_t item_size);

static inline bool comes_before(const char *left, const char *right)
{
    return strcmp(left, right) < 0;
}

static inline void swap_lines(const char **lines, size_t left, size_t right)
{
    const char *line = lines[left];
    lines[left] = lines[right];
    lines[right] = line;
}

#endif
