/* Heapsort. */
#include "sort.h"

static void sift_down(const char **lines, size_t parent, size_t count)
{
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * child + 1) {
        if (child + 1 < count && comes_before(lines[child], lines[child + 1]))
            child++;
        if (!comes_before(lines[parent], lines[child]))
            break;
        swap_lines(lines, parent, child);
    }
}

void sort_lines(const char **lines, size_t count)
{
    for (size_t parent = count / 2; parent > 0; parent--)
        sift_down(lines, parent - 1, count);
    for (; count > 1; count--) {
        swap_lines(lines, 0, count - 1);
        sift_down(lines, 0, count - 1);
    }
}
