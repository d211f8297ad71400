/* Recursion is what several of these measure; the table bounds its depth. */
// NOLINTBEGIN(misc-no-recursion)
#include <stdlib.h>
#include <string.h>

#include "workload.h"

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int compare_items(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    return (a > b) - (a < b);
}

static size_t library_sort(struct input *input)
{
    qsort(input->items, input->n, sizeof(*input->items), compare_items);
    return input->items[0];
}

static size_t merge_sort(struct input *input)
{
    size_t *items = input->items;
    for (size_t width = 1; width < input->n; width *= 2) {
        for (size_t start = 0; start < input->n; start += 2 * width) {
            const size_t middle = smaller(start + width, input->n);
            const size_t end = smaller(middle + width, input->n);
            for (size_t to = start, left = start, right = middle; to < end; to++) {
                if (left < middle && (right == end || items[left] <= items[right]))
                    input->spare[to] = items[left++];
                else
                    input->spare[to] = items[right++];
            }
        }
        memcpy(items, input->spare, input->n * sizeof(*items));
    }
    return items[0];
}

static size_t tree_build(struct input *input)
{
    size_t *children = memset(input->spare, 0, 2 * input->n * sizeof(*children));
    for (size_t node = 1; node < input->n; node++) {
        size_t *link = NULL;
        for (size_t at = 0; !link || *link; at = *link)
            link = &children[2 * at + (input->items[node] > input->items[at])];
        *link = node;
    }
    return children[0];
}

static size_t divisor_sieve(struct input *input)
{
    for (size_t divisor = 1; divisor <= input->n; divisor++)
        for (size_t multiple = divisor; multiple <= input->n; multiple += divisor)
            input->spare[multiple]++;
    return input->spare[input->n];
}

static size_t fenwick_inversions(struct input *input)
{
    size_t *tree = memset(input->spare, 0, (input->n + 1) * sizeof(*tree));
    size_t count = 0;
    for (size_t i = input->n; i-- > 0;) {
        for (size_t at = input->items[i]; at; at &= at - 1)
            count += tree[at];
        for (size_t at = input->items[i] + 1; at <= input->n; at += at & -at)
            tree[at]++;
    }
    return count;
}

static size_t selection_sort(struct input *input)
{
    size_t *items = input->items;
    for (size_t i = 0; i < input->n; i++) {
        size_t least = i;
        for (size_t j = i + 1; j < input->n; j++)
            if (items[j] < items[least])
                least = j;
        const size_t item = items[least];
        items[least] = items[i];
        items[i] = item;
    }
    return items[0];
}

static size_t edit_distance(struct input *input)
{
    size_t *row = input->spare;
    for (size_t j = 0; j <= input->n; j++)
        row[j] = j;
    for (size_t i = 0; i < input->n; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= input->n; j++) {
            const size_t changed = diagonal + (input->items[i] % 4 != input->items[j - 1] / 4 % 4);
            diagonal = row[j];
            row[j] = smaller(changed, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[input->n];
}

static size_t longest_rise(struct input *input)
{
    size_t *lengths = input->spare;
    for (size_t i = 0; i < input->n; i++) {
        lengths[i] = 1;
        for (size_t j = 0; j < i; j++)
            if (input->items[j] < input->items[i] && lengths[j] >= lengths[i])
                lengths[i] = lengths[j] + 1;
    }
    return lengths[input->n - 1];
}

static size_t transpose(struct input *input)
{
    const size_t n = input->n;
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            input->spare[column * n + row] = input->items[row * n + column];
    return input->spare[1];
}

static size_t floyd_warshall(struct input *input)
{
    const size_t n = input->n;
    size_t *distances = input->spare;
    for (size_t i = 0; i < n * n; i++)
        distances[i] = random_below(&input->random, 1000);
    for (size_t via = 0; via < n; via++)
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; j < n; j++)
                distances[i * n + j] =
                    smaller(distances[i * n + j], distances[i * n + via] + distances[via * n + j]);
    return distances[1];
}

static size_t subarray_sums(struct input *input)
{
    size_t mixed = 0;
    for (size_t first = 0; first < input->n; first++) {
        for (size_t last = first; last < input->n; last++) {
            size_t sum = 0;
            for (size_t i = first; i <= last; i++)
                sum += input->items[i];
            mixed ^= sum;
        }
    }
    return mixed;
}

static size_t elimination(struct input *input)
{
    const size_t n = input->n;
    size_t *matrix = input->spare;
    for (size_t pivot = 0; pivot < n; pivot++)
        for (size_t row = pivot + 1; row < n; row++)
            for (size_t column = n; column-- > pivot;)
                matrix[row * n + column] = matrix[row * n + column] * matrix[pivot * n + pivot] -
                                           matrix[pivot * n + column] * matrix[row * n + pivot];
    return matrix[n * n - 1];
}

static void move_disks(size_t *heights, size_t disks, size_t from, size_t to)
{
    if (!disks)
        return;
    move_disks(heights, disks - 1, from, 3 - from - to);
    heights[from]--;
    heights[to]++;
    move_disks(heights, disks - 1, 3 - from - to, to);
}

static size_t hanoi(struct input *input)
{
    move_disks(input->spare, input->n, 0, 2);
    return input->spare[2];
}

static size_t subset_sums(struct input *input)
{
    size_t count = 0;
    for (size_t subset = 0; subset < (size_t)1 << input->n; subset++) {
        size_t sum = 0;
        for (size_t i = 0; i < input->n; i++)
            sum += (subset >> i & 1) * input->items[i];
        count += sum == input->n;
    }
    return count;
}

static size_t count_climbs(size_t stairs)
{
    size_t ways = stairs == 0;
    for (size_t stride = 2; stride <= smaller(3, stairs); stride++)
        ways += count_climbs(stairs - stride);
    return ways;
}

static size_t stair_climbs(struct input *input)
{
    return count_climbs(input->n);
}

const struct workload costly_workloads[] = {
    WORKLOAD(library_sort, "linearithmic", ITEMS_SHUFFLED, 100, 25600, "the C library's qsort"),
    WORKLOAD(merge_sort, "linearithmic", ITEMS_SHUFFLED, 64, 32768, "bottom-up merge sort"),
    WORKLOAD(tree_build, "linearithmic", ITEMS_SHUFFLED, 100, 20000, "building a search tree"),
    WORKLOAD(divisor_sieve, "linearithmic", ITEMS_UNUSED, 100, 50000, "divisor counts up to n"),
    WORKLOAD(fenwick_inversions, "linearithmic", ITEMS_SHUFFLED, 32, 32768, "counting inversions"),
    WORKLOAD(selection_sort, "quadratic", ITEMS_SHUFFLED, 20, 2000, "selection sort"),
    WORKLOAD(edit_distance, "quadratic", ITEMS_SHUFFLED, 16, 1024, "edit distance of two strings"),
    WORKLOAD(longest_rise, "quadratic", ITEMS_SHUFFLED, 25, 1600, "longest rising subsequence"),
    WORKLOAD(transpose, "quadratic", ITEMS_UNUSED, 10, 600, "transposing an n by n matrix"),
    WORKLOAD(floyd_warshall, "cubic", ITEMS_UNUSED, 5, 160, "all shortest paths"),
    WORKLOAD(subarray_sums, "cubic", ITEMS_SHUFFLED, 10, 320, "summing every subarray afresh"),
    WORKLOAD(elimination, "cubic", ITEMS_UNUSED, 6, 200, "Gaussian elimination without division"),
    WORKLOAD(hanoi, "exponential", ITEMS_UNUSED, 4, 20, "the towers of Hanoi"),
    WORKLOAD(subset_sums, "exponential", ITEMS_SHUFFLED, 4, 17, "summing every subset"),
    WORKLOAD(stair_climbs, "exponential", ITEMS_UNUSED, 10, 46, "climbs in strides of 2 and 3"),
    {0},
};
// NOLINTEND(misc-no-recursion)
