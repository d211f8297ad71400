#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

enum { OPERATIONS = 64 };

static size_t any_index(struct input *input)
{
    return random_below(&input->random, input->n);
}

static size_t array_index(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++)
        sum += input->items[any_index(input)];
    return sum;
}

static size_t bitset_flip(struct input *input)
{
    for (int i = 0; i < OPERATIONS; i++) {
        const size_t bit = any_index(input);
        input->spare[bit / 64] ^= (size_t)1 << bit % 64;
    }
    return input->spare[0];
}

static size_t swap_remove(struct input *input)
{
    for (size_t i = 1; i <= OPERATIONS; i++)
        input->items[any_index(input)] = input->items[input->n - i];
    return input->items[0];
}

static size_t list_hops(struct input *input)
{
    size_t at = 0;
    for (int i = 0; i < OPERATIONS; i++)
        at = input->items[at];
    return at;
}

static size_t format_address(struct input *input)
{
    char text[32];
    size_t length = 0;
    for (int i = 0; i < OPERATIONS; i++)
        length +=
            (size_t)snprintf(text, sizeof(text), "%p", (void *)&input->items[any_index(input)]);
    return length;
}

static size_t binary_search(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        const size_t key = any_index(input);
        size_t low = 0;
        for (size_t high = input->n; low < high;) {
            const size_t middle = (low + high) / 2;
            if (input->items[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        sum += low;
    }
    return sum;
}

static void sift_down(size_t *heap, size_t count)
{
    const size_t item = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (item <= heap[child])
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = item;
}

static size_t heap_replace(struct input *input)
{
    for (int i = 0; i < OPERATIONS; i++) {
        input->items[0] += input->n + any_index(input);
        sift_down(input->items, input->n);
    }
    return input->items[0];
}

static size_t fenwick_sum(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++)
        for (size_t at = any_index(input); at; at &= at - 1)
            sum += input->items[at];
    return sum;
}

static size_t segment_update(struct input *input)
{
    size_t *tree = input->items;
    for (int i = 0; i < OPERATIONS; i++)
        for (size_t at = any_index(input) / 2; at > 0; at /= 2)
            tree[at] = tree[2 * at] + tree[2 * at + 1];
    return tree[1];
}

static size_t euclid(struct input *input)
{
    size_t sum = 0;
    for (int i = 0; i < OPERATIONS; i++) {
        size_t a = any_index(input);
        for (size_t b = any_index(input); b;) {
            const size_t rest = a % b;
            a = b;
            b = rest;
        }
        sum += a;
    }
    return sum;
}

static size_t list_walk(struct input *input)
{
    size_t length = 1;
    for (size_t at = input->items[0]; at; at = input->items[at])
        length++;
    return length;
}

static size_t invert_permutation(struct input *input)
{
    for (size_t i = 0; i < input->n; i++)
        input->spare[input->items[i]] = i;
    return input->spare[0];
}

static size_t front_insert(struct input *input)
{
    memmove(input->items + 1, input->items, input->n * sizeof(*input->items));
    return input->items[input->n];
}

static size_t hash_build(struct input *input)
{
    const size_t slot_count = 2 * input->n;
    size_t *slots = memset(input->spare, 0, slot_count * sizeof(*slots));
    for (size_t i = 0; i < input->n; i++) {
        size_t at = random_below(&input->random, slot_count);
        while (slots[at])
            at = (at + 1) % slot_count;
        slots[at] = i + 1;
    }
    return slots[0];
}

static size_t find_key(struct input *input)
{
    const size_t key = any_index(input);
    size_t at = 0;
    while (input->items[at] != key)
        at++;
    return at;
}

static size_t monotonic_stack(struct input *input)
{
    size_t depth = 0;
    for (size_t i = 0; i < input->n; i++) {
        while (depth && input->spare[depth - 1] < input->items[i])
            depth--;
        input->spare[depth++] = input->items[i];
    }
    return depth;
}

const struct workload cheap_workloads[] = {
    WORKLOAD(array_index, "constant", ITEMS_ASCENDING, 16, 16384, "64 random reads of an array"),
    WORKLOAD(bitset_flip, "constant", ITEMS_UNUSED, 100, 200000, "64 random flips in a bit set"),
    WORKLOAD(swap_remove, "constant", ITEMS_ASCENDING, 100, 20000, "64 removals by swapping"),
    WORKLOAD(list_hops, "constant", ITEMS_CYCLE, 64, 4096, "64 hops along a scattered list"),
    WORKLOAD(format_address, "constant", ITEMS_UNUSED, 10, 10000, "printing 64 items' addresses"),
    WORKLOAD(binary_search, "logarithmic", ITEMS_ASCENDING, 16, 131072, "64 binary searches"),
    WORKLOAD(heap_replace, "logarithmic", ITEMS_ASCENDING, 16, 65536, "64 new tops of a heap"),
    WORKLOAD(fenwick_sum, "logarithmic", ITEMS_ASCENDING, 8, 65536, "64 sums in a Fenwick tree"),
    WORKLOAD(segment_update, "logarithmic", ITEMS_ASCENDING, 16, 32768, "64 segment tree updates"),
    WORKLOAD(euclid, "logarithmic", ITEMS_UNUSED, 100, 100000000, "64 greatest common divisors"),
    WORKLOAD(list_walk, "linear", ITEMS_CYCLE, 100, 50000, "the length of a scattered list"),
    WORKLOAD(invert_permutation, "linear", ITEMS_SHUFFLED, 500, 128000, "inverting a permutation"),
    WORKLOAD(front_insert, "linear", ITEMS_ASCENDING, 256, 131072, "inserting at an array's front"),
    WORKLOAD(hash_build, "linear", ITEMS_UNUSED, 200, 100000, "half filling a probing table"),
    WORKLOAD(find_key, "linear", ITEMS_SHUFFLED, 20, 20000, "finding a random key in an array"),
    WORKLOAD(monotonic_stack, "linear", ITEMS_SHUFFLED, 100, 50000, "previous greater elements"),
    {0},
};
