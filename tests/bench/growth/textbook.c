#include <stdbool.h>
#include <string.h>

#include "workload.h"

enum { OPERATIONS = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void swap(size_t *left, size_t *right)
{
    const size_t kept = *left;
    *left = *right;
    *right = kept;
}

static size_t range_sum(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        sum += input->items[random_below(&input->random, input->n)];
        sum -= input->items[random_below(&input->random, input->n)];
    }
    return sum;
}

static size_t heap_insert(struct input *input)
{
    size_t *heap = input->items;
    for (size_t i = 0; i < OPERATIONS; i++) {
        heap[input->n + i] = 0;
        for (size_t at = input->n + i; at && heap[at] <= heap[(at - 1) / 2]; at = (at - 1) / 2)
            swap(&heap[at], &heap[(at - 1) / 2]);
    }
    return heap[0];
}

/* The link that holds `key`, or would. Node k has its two links at 2k and 2k + 1. */
static size_t *tree_link(size_t *links, size_t key)
{
    size_t *link = links;
    while (*link && *link != key)
        link = &links[2 * *link + (key > *link)];
    return link;
}

static void grow_tree(struct input *input)
{
    memset(input->spare, 0, 2 * (input->n + 1) * sizeof(*input->spare));
    for (size_t i = 0; i < input->n; i++)
        *tree_link(input->spare, input->items[i] + 1) = input->items[i] + 1;
}

static size_t tree_search(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++)
        sum += *tree_link(input->spare, 1 + random_below(&input->random, input->n));
    return sum;
}

static size_t integer_root(struct input *input)
{
    size_t low = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        const size_t square = random_below(&input->random, input->n);
        low = 0;
        for (size_t high = input->n; high - low > 1;) {
            const size_t middle = (low + high) / 2;
            *(middle * middle <= square ? &low : &high) = middle;
        }
        input->spare[i] = low;
    }
    return low;
}

static size_t reverse_array(struct input *input)
{
    for (size_t i = 0; i < input->n / 2; i++)
        swap(&input->items[i], &input->items[input->n - 1 - i]);
    return input->items[0];
}

static size_t shuffle(struct input *input)
{
    random_shuffle(&input->random, input->items, input->n);
    return input->items[0];
}

static size_t radix_sort(struct input *input)
{
    for (int shift = 0; shift < 3 * DIGIT_BITS; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < input->n; i++)
            starts[(input->items[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < input->n; i++)
            input->spare[starts[(input->items[i] >> shift) % DIGITS]++] = input->items[i];
        memcpy(input->items, input->spare, input->n * sizeof(*input->items));
    }
    return input->items[0];
}

static size_t quickselect(struct input *input)
{
    size_t *items = input->items;
    for (size_t low = 0, high = input->n - 1; low < high;) {
        size_t at = low;
        for (size_t i = low; i < high; i++)
            if (items[i] < items[high])
                swap(&items[i], &items[at++]);
        swap(&items[at], &items[high]);
        if (at < input->n / 2)
            low = at + 1;
        else
            high = at == input->n / 2 ? low : at - 1;
    }
    return items[input->n / 2];
}

static size_t breadth_first(struct input *input)
{
    const size_t n = input->n;
    size_t *queue = input->spare;
    size_t *is_seen = memset(input->spare + n, 0, n * sizeof(*is_seen));
    size_t count = 1;
    queue[0] = 0;
    is_seen[0] = true;
    for (size_t i = 0; i < count; i++) {
        const size_t neighbours[] = {input->items[queue[i]], queue[i] + 1 < n ? queue[i] + 1 : 0};
        for (size_t k = 0; k < 2; k++)
            if (!is_seen[neighbours[k]]++)
                queue[count++] = neighbours[k];
    }
    return count;
}

static size_t patience_sort(struct input *input)
{
    size_t piles = 0;
    for (size_t i = 0; i < input->n; i++) {
        size_t low = 0;
        for (size_t high = piles; low < high;) {
            const size_t middle = (low + high) / 2;
            if (input->spare[middle] < input->items[i])
                low = middle + 1;
            else
                high = middle;
        }
        input->spare[low] = input->items[i];
        piles += low == piles;
    }
    return piles;
}

static size_t hadamard(struct input *input)
{
    for (size_t half = 1; half < input->n; half *= 2) {
        for (size_t i = 0; i + half < input->n; i++) {
            if (i & half)
                continue;
            const size_t other = input->items[i + half];
            input->items[i + half] = input->items[i] - other;
            input->items[i] += other;
        }
    }
    return input->items[0];
}

static size_t sparse_table(struct input *input)
{
    const size_t *row = input->items;
    size_t *next = input->spare;
    for (size_t width = 1; 2 * width <= input->n; width *= 2, row = next, next += input->n)
        for (size_t i = 0; i + 2 * width <= input->n; i++)
            next[i] = row[i] < row[i + width] ? row[i] : row[i + width];
    return row[0];
}

static size_t gnome_sort(struct input *input)
{
    for (size_t at = 1; at < input->n; at++) {
        if (at && input->items[at] < input->items[at - 1]) {
            swap(&input->items[at], &input->items[at - 1]);
            at -= 2;
        }
    }
    return input->items[0];
}

static size_t pascal_triangle(struct input *input)
{
    for (size_t row = 1; row < input->n; row++)
        for (size_t i = 1; i <= row; i++)
            input->spare[row * input->n + i] =
                input->spare[(row - 1) * input->n + i] + input->spare[(row - 1) * input->n + i - 1];
    return input->spare[input->n];
}

static size_t count_triangles(struct input *input)
{
    const size_t *items = input->items;
    size_t count = 0;
    for (size_t i = 0; i < input->n; i++)
        for (size_t j = 0; j < i; j++)
            for (size_t k = 0; k < j; k++)
                count += items[i] + items[j] > items[k] && items[j] + items[k] > items[i] &&
                         items[k] + items[i] > items[j];
    return count;
}

static size_t gray_code(struct input *input)
{
    for (size_t step = 1; step < (size_t)1 << input->n; step++)
        input->spare[__builtin_ctzl(step)] ^= 1;
    return input->spare[0];
}

const struct workload textbook_workloads[] = {
    WORKLOAD(range_sum, "constant", ITEMS_ASCENDING, 64, 8192, "32 differences of prefix sums"),
    WORKLOAD(heap_insert, "logarithmic", ITEMS_ASCENDING, 16, 65536, "32 new least keys in a heap"),
    WORKLOAD(tree_search, "logarithmic", ITEMS_SHUFFLED, 16, 20000, "32 searches of a random tree",
             grow_tree),
    WORKLOAD(integer_root, "logarithmic", ITEMS_UNUSED, 16, 16777216, "32 roots by bisection"),
    WORKLOAD(reverse_array, "linear", ITEMS_ASCENDING, 64, 65536, "reversing an array"),
    WORKLOAD(shuffle, "linear", ITEMS_ASCENDING, 100, 100000, "the Fisher-Yates shuffle"),
    WORKLOAD(radix_sort, "linear", ITEMS_SHUFFLED, 200, 50000, "radix sort in three passes"),
    WORKLOAD(quickselect, "linear", ITEMS_SHUFFLED, 50, 25000, "the median by partitioning"),
    WORKLOAD(breadth_first, "linear", ITEMS_SHUFFLED, 100, 30000, "searching a sparse graph"),
    WORKLOAD(patience_sort, "linearithmic", ITEMS_SHUFFLED, 32, 32768, "dealing cards onto piles"),
    WORKLOAD(hadamard, "linearithmic", ITEMS_ASCENDING, 32, 32768, "Walsh-Hadamard butterflies"),
    WORKLOAD(sparse_table, "linearithmic", ITEMS_SHUFFLED, 50, 20000, "a table of range minima"),
    WORKLOAD(gnome_sort, "quadratic", ITEMS_SHUFFLED, 16, 1024, "gnome sort"),
    WORKLOAD(pascal_triangle, "quadratic", ITEMS_UNUSED, 10, 800, "n rows of Pascal's triangle"),
    WORKLOAD(count_triangles, "cubic", ITEMS_SHUFFLED, 8, 200, "triples that make a triangle"),
    WORKLOAD(gray_code, "exponential", ITEMS_UNUSED, 4, 19, "every Gray code of n bits"),
    {0},
};
