/* Which block of shared memory an address lies in. Start from `{0}`. */
#ifndef PERF_COLLECTORS_PARALLEL_BLOCKS_H
#define PERF_COLLECTORS_PARALLEL_BLOCKS_H

#include "profile/task_graph.h"

struct shared_block {
    uint64_t address, last; /* of its first and last byte */
    struct task_access whole;
};

struct shared_blocks {
    void *tree;
    uint32_t count; /* of all that were ever added */
};

/* The allocation's offset is its address. Blocks that it overlaps are forgotten. */
const struct shared_block *shared_blocks_add(struct shared_blocks *blocks,
                                             struct task_access allocation);
/* Or NULL. */
const struct shared_block *shared_blocks_find(const struct shared_blocks *blocks, uint64_t address);
void shared_blocks_forget(struct shared_blocks *blocks, uint64_t address);
void shared_blocks_free(struct shared_blocks *blocks);

#endif
