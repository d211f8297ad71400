/* Merge sort, top down. */
#include <stdlib.h>

#include "sort.h"

/* Merges the sorted runs before and after `half`. */
static void merge(const char **lines, size_t half, size_t count)
{
    const char **spare = allocate(half, sizeof(*spare));
    memcpy(spare, lines, half * sizeof(*lines));
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        if (right < count && comes_before(lines[right], spare[left]))
            lines[out] = lines[right++];
        else
            lines[out] = spare[left++];
    }
    free(spare);
}

void sort_lines(const char **lines, size_t count)
{
    if (count < 2)
        return;
    const size_t half = count / 2;
    sort_lines(lines, half);
    sort_lines(lines + half, count - half);
    merge(lines, half, count);
}
