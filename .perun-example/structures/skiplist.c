#include "skiplist.h"

#include <stdlib.h>

struct skiplist_node {
    uint32_t key;
    struct skiplist_node *next[]; /* one for each of its levels */
};

enum { BLOCK_BYTES = 4000 };

/* Nodes of one height lie together, so a walk along a high level touches few pages of memory. */
struct skiplist_block {
    struct skiplist_block *older;
    size_t used;
    char bytes[];
};

static void *allocate(struct skiplist_block **newest, size_t size)
{
    struct skiplist_block *block = *newest;
    if (!block || block->used + size > BLOCK_BYTES) {
        block = reallocate(NULL, sizeof(*block) + BLOCK_BYTES);
        *block = (struct skiplist_block){.older = *newest};
        *newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

static struct skiplist_node *new_node(struct skiplist *list, uint32_t key, size_t levels)
{
    struct skiplist_node *node = allocate(&list->blocks[levels - 1],
                                          sizeof(*node) + levels * sizeof(struct skiplist_node *));
    node->key = key;
    for (size_t level = 0; level < levels; level++)
        node->next[level] = NULL;
    return node;
}

static size_t random_levels(struct skiplist *list)
{
    size_t levels = 1;
    while (levels < list->levels_max &&
           (double)random_below(&list->random, UINT32_MAX) < list->promotion * UINT32_MAX)
        levels++;
    return levels;
}

/* Whether the key is there. `before` gets the last node with a lower key, on each level in use. */
static bool descend(const struct skiplist *list, uint32_t key, struct skiplist_node **before)
{
    struct skiplist_node *node = list->head;
    for (size_t level = list->levels; level-- > 0;) {
        while (node->next[level] && node->next[level]->key < key)
            node = node->next[level];
        before[level] = node;
    }
    return node->next[0] && node->next[0]->key == key;
}

void skiplist_init(struct skiplist *list, size_t levels_max, double promotion, uint64_t seed)
{
    *list = (struct skiplist){
        .levels_max = levels_max,
        .promotion = promotion,
        .random = seed,
    };
    list->head = new_node(list, 0, levels_max);
    perf_size_watch(list, &list->count);
}

bool skiplist_insert(struct skiplist *list, uint32_t key)
{
    perf_size_use(list);
    struct skiplist_node *before[SKIPLIST_LEVELS_MAX];
    if (descend(list, key, before))
        return false;
    const size_t levels = random_levels(list);
    while (list->levels < levels)
        before[list->levels++] = list->head;
    struct skiplist_node *node = new_node(list, key, levels);
    for (size_t level = 0; level < levels; level++) {
        node->next[level] = before[level]->next[level];
        before[level]->next[level] = node;
    }
    list->count++;
    return true;
}

bool skiplist_contains(const struct skiplist *list, uint32_t key)
{
    perf_size_use(list);
    struct skiplist_node *before[SKIPLIST_LEVELS_MAX];
    return descend(list, key, before);
}

void skiplist_free(struct skiplist *list)
{
    perf_size_forget(list);
    for (size_t level = 0; level < list->levels_max; level++) {
        while (list->blocks[level]) {
            struct skiplist_block *block = list->blocks[level];
            list->blocks[level] = block->older;
            free(block);
        }
    }
}
