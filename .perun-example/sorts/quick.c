/* Quicksort, with Hoare's partition. */
#include "sort.h"

/* Moves the median of the first, middle and last lines to the front. */
static void choose_pivot(const char **lines, size_t count)
{
    const size_t middle = count / 2;
    const size_t last = count - 1;
    if (comes_before(lines[last], lines[middle]))
        swap_lines(lines, middle, last);
    if (comes_before(lines[last], lines[0]))
        swap_lines(lines, 0, last);
    if (comes_before(lines[0], lines[middle]))
        swap_lines(lines, 0, middle);
}

/* Splits the lines around the first one, and returns how many are in the lower part. */
static size_t partition(const char **lines, size_t count)
{
    const char *pivot = lines[0];
    for (size_t low = 0, high = count - 1;; low++, high--) {
        while (comes_before(lines[low], pivot))
            low++;
        while (comes_before(pivot, lines[high]))
            high--;
        if (low >= high)
            return high + 1;
        swap_lines(lines, low, high);
    }
}

/* Recurses only into the smaller part, so the stack stays shallow whatever the pivots are. */
void sort_lines(const char **lines, size_t count)
{
    while (count > 1) {
        choose_pivot(lines, count);
        const size_t lower = partition(lines, count);
        if (lower < count - lower) {
            sort_lines(lines, lower);
            lines += lower;
            count -= lower;
        } else {
            sort_lines(lines + lower, count - lower);
            count = lower;
        }
    }
}
