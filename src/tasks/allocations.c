#include "tasks/allocations.h"

#include <stdlib.h>

#include "util/alloc.h"

/* Memory outside the blocks keeps its addresses, and no access to it reaches this far. */
#define FIRST_BLOCK_START (UINT64_C(1) << 55)

static int compare_blocks(const void *left_item, const void *right_item)
{
    const struct allocation *left = left_item, *right = right_item;
    return (left->number > right->number) - (left->number < right->number);
}

static void add_allocations(struct allocations *blocks)
{
    const struct task_graph *graph = blocks->graph;
    uint64_t start = FIRST_BLOCK_START;
    size_t capacity = 0;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        if (graph->vertices[vertex].kind != VERTEX_ALLOCATE)
            continue;
        const struct task_access *access = task_access_at(graph, vertex);
        if (access->block == TASK_NONE)
            continue;
        *ARRAY_PUSH(blocks->items, blocks->count, capacity) =
            (struct allocation){start, access->block, vertex, TASK_NONE, TASK_NONE};
        start += task_access_bytes(access);
    }
    if (blocks->count)
        qsort(blocks->items, blocks->count, sizeof(*blocks->items), compare_blocks);
}

void allocations_list(struct allocations *out, const struct task_graph *graph)
{
    *out = (struct allocations){graph};
    add_allocations(out);
    for (uint32_t vertex = 0; vertex < graph->vertex_count && out->count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        struct allocation *block = vertex_is_access(at) && at->kind != VERTEX_ALLOCATE
                                       ? allocations_find(out, task_access_at(graph, vertex)->block)
                                       : NULL;
        if (!block || block->freed != TASK_NONE)
            continue;
        if (at->kind == VERTEX_FREE && !task_access_at(graph, vertex)->offset)
            block->freed = vertex;
        if (block->first_user == TASK_NONE)
            block->first_user = at->activation;
        block->has_many_users |= block->first_user != at->activation;
    }
}

void allocations_free(struct allocations *blocks)
{
    free(blocks->items);
    *blocks = (struct allocations){0};
}

struct allocation *allocations_find(const struct allocations *blocks, uint32_t number)
{
    if (!blocks->count || number == TASK_NONE)
        return NULL;
    const uint32_t guess = number - blocks->items[0].number; /* right if no number is left out */
    if (guess < blocks->count && blocks->items[guess].number == number)
        return &blocks->items[guess];
    return bsearch(&(struct allocation){.number = number}, blocks->items, blocks->count,
                   sizeof(*blocks->items), compare_blocks);
}

struct byte_range allocations_range(const struct allocations *blocks, uint32_t vertex)
{
    const struct task_vertex *at = &blocks->graph->vertices[vertex];
    const struct byte_range none = {0, 0};
    if (!vertex_is_access(at) || at->kind == VERTEX_ALLOCATE)
        return none;
    const struct task_access *access = task_access_at(blocks->graph, vertex);
    struct byte_range range = {access->offset, access->offset + task_access_bytes(access)};
    if (access->block == TASK_NONE)
        return at->kind == VERTEX_FREE ? none : range;
    const struct allocation *block = allocations_find(blocks, access->block);
    if (!block || !block->has_many_users || block->freed < vertex)
        return none;
    const uint64_t size = task_access_bytes(task_access_at(blocks->graph, block->allocated));
    if (at->kind == VERTEX_FREE)
        range = block->freed == vertex ? (struct byte_range){0, size} : none;
    range.to = range.to < size ? range.to : size;
    return range.from < range.to
               ? (struct byte_range){block->start + range.from, block->start + range.to}
               : none;
}
