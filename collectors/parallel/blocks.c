#include "collectors/parallel/blocks.h"

#include <search.h>
#include <stdlib.h>

#include "util/alloc.h"

/* Blocks that overlap are equal, and the tree holds none that do. */
static int compare_blocks(const void *left, const void *right)
{
    const struct shared_block *a = left;
    const struct shared_block *b = right;
    return (a->address > b->last) - (a->last < b->address);
}

static struct shared_block *find_overlap(const struct shared_blocks *blocks,
                                         const struct shared_block *range)
{
    struct shared_block *const *node = tfind(range, &blocks->tree, compare_blocks);
    return node ? *node : NULL;
}

static void forget_overlaps(struct shared_blocks *blocks, const struct shared_block *range)
{
    for (struct shared_block *old; (old = find_overlap(blocks, range));) {
        tdelete(old, &blocks->tree, compare_blocks);
        free(old);
    }
}

const struct shared_block *shared_blocks_add(struct shared_blocks *blocks,
                                             struct task_access allocation)
{
    const uint64_t address = allocation.offset;
    const uint64_t bytes = allocation.count * allocation.element_size;
    const uint64_t last = address + (bytes ? bytes - 1 : 0);
    struct shared_block *block = xmalloc(sizeof(*block));
    *block = (struct shared_block){address, last < address ? UINT64_MAX : last, allocation};
    block->whole.offset = 0;
    block->whole.block = blocks->count++;
    forget_overlaps(blocks, block);
    if (tsearch(block, &blocks->tree, compare_blocks))
        return block;
    free(block);
    return NULL;
}

const struct shared_block *shared_blocks_find(const struct shared_blocks *blocks, uint64_t address)
{
    return find_overlap(blocks, &(struct shared_block){address, address});
}

void shared_blocks_forget(struct shared_blocks *blocks, uint64_t address)
{
    forget_overlaps(blocks, &(struct shared_block){address, address});
}

void shared_blocks_free(struct shared_blocks *blocks)
{
    tdestroy(blocks->tree, free);
    *blocks = (struct shared_blocks){0};
}
