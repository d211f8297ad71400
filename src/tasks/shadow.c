#include "tasks/shadow.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Nodes of the tree: the root is 1, the children of n are 2n and 2n + 1, and leaves come last. */
struct node_range {
    size_t from, to;
};

/* By one byte after another, of those that differ; qsort is too slow for millions. */
static void sort_bounds(uint64_t *bounds, size_t count)
{
    uint64_t *sorted = xcalloc(count, sizeof(*sorted));
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= bounds[i] ^ bounds[0];
    for (unsigned shift = 0; differing; shift += 8, differing >>= 8) {
        size_t starts[UINT8_MAX + 2] = {0};
        if (!(uint8_t)differing)
            continue;
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(bounds[i] >> shift) + 1]++;
        for (size_t digit = 1; digit <= UINT8_MAX; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            sorted[starts[(uint8_t)(bounds[i] >> shift)]++] = bounds[i];
        memcpy(bounds, sorted, count * sizeof(*bounds));
    }
    free(sorted);
}

static void drop_repeated_bounds(struct shadow *shadow)
{
    uint64_t *bounds = shadow->bounds;
    size_t kept = 1;
    while (kept < shadow->bound_count && bounds[kept - 1] < bounds[kept])
        kept++;
    if (kept >= shadow->bound_count)
        return;
    sort_bounds(bounds, shadow->bound_count);
    kept = 1;
    for (size_t i = 1; i < shadow->bound_count; i++)
        if (bounds[i] != bounds[kept - 1])
            bounds[kept++] = bounds[i];
    shadow->bound_count = kept;
}

/* A program that goes over the same ranges again and again needs no more room for that. */
static void add_bound(struct shadow *shadow, uint64_t bound)
{
    if (shadow->bound_count && shadow->bounds[shadow->bound_count - 1] == bound)
        return;
    if (shadow->bound_count == shadow->bound_capacity) {
        drop_repeated_bounds(shadow);
        shadow->bounds = array_reserve(shadow->bounds, &shadow->bound_capacity,
                                       2 * shadow->bound_count + 1, sizeof(*shadow->bounds));
    }
    shadow->bounds[shadow->bound_count++] = bound;
}

void shadow_announce(struct shadow *shadow, struct byte_range range)
{
    add_bound(shadow, range.from);
    add_bound(shadow, range.to);
}

void shadow_seal(struct shadow *shadow)
{
    drop_repeated_bounds(shadow);
    shadow->touching = xcalloc(2 * shadow->bound_count, sizeof(*shadow->touching));
    shadow->covering = xcalloc(shadow->bound_count, sizeof(*shadow->covering));
}

/* How many bounds are below `limit`, which is known to be from `low` to `high`. */
static size_t count_bounds_below(const struct shadow *shadow, uint64_t limit, size_t low,
                                 size_t high)
{
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (shadow->bounds[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The leaves that share a byte with the range. The last one, past every bound, stays empty. */
static struct node_range find_leaves(const struct shadow *shadow, struct byte_range range)
{
    const size_t count = shadow->bound_count;
    const size_t started = count_bounds_below(shadow, range.from + 1, 0, count);
    /* Bounds differ, so a short range ends near its start. */
    const uint64_t bytes = range.to - range.from;
    const size_t farthest = bytes < count - started ? started + bytes : count;
    return (struct node_range){count + (started ? started - 1 : 0),
                               count + count_bounds_below(shadow, range.to, started, farthest)};
}

static void cover(struct shadow *shadow, size_t node, struct precedence *precedence)
{
    vertex_set_add_current(&shadow->touching[node], precedence);
    if (node < shadow->bound_count)
        vertex_set_add_current(&shadow->covering[node], precedence);
}

/* Steps through the nodes above the two ends of a range, each once. Returns 0 after the root. */
static size_t climb(size_t *left, size_t *right)
{
    const size_t node = *left > *right ? *left : *right;
    *left >>= *left == node;
    *right >>= *right == node;
    return node;
}

void shadow_add(struct shadow *shadow, struct byte_range range, struct precedence *precedence)
{
    const struct node_range leaves = find_leaves(shadow, range);
    for (size_t from = leaves.from, to = leaves.to; from < to; from /= 2, to /= 2) {
        if (from & 1)
            cover(shadow, from++, precedence);
        if (to & 1)
            cover(shadow, --to, precedence);
    }
    size_t left = leaves.from / 2, right = (leaves.to - 1) / 2;
    for (size_t node; (node = climb(&left, &right));)
        vertex_set_add_current(&shadow->touching[node], precedence);
}

bool shadow_is_parallel(const struct shadow *shadow, struct byte_range range,
                        struct precedence *precedence)
{
    if (range.to <= shadow->bounds[0] || range.from >= shadow->bounds[shadow->bound_count - 1] ||
        !vertex_set_is_parallel(shadow->touching[1], precedence))
        return false;
    const struct node_range leaves = find_leaves(shadow, range);
    for (size_t from = leaves.from, to = leaves.to; from < to; from /= 2, to /= 2) {
        if ((from & 1) && vertex_set_is_parallel(shadow->touching[from++], precedence))
            return true;
        if ((to & 1) && vertex_set_is_parallel(shadow->touching[--to], precedence))
            return true;
    }
    size_t left = leaves.from / 2, right = (leaves.to - 1) / 2;
    for (size_t node; (node = climb(&left, &right));)
        if (vertex_set_is_parallel(shadow->covering[node], precedence))
            return true;
    return false;
}

void shadow_free(struct shadow *shadow)
{
    free(shadow->bounds);
    free(shadow->touching);
    free(shadow->covering);
    *shadow = (struct shadow){0};
}
