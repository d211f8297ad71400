/* SPDX-License-Identifier: MIT */
/*
 * The library that the memory collector preloads. It stands before the allocator, passes each call
 * on unchanged, and keeps the blocks' sizes apart from the blocks, so the heap is as without it.
 */
#ifndef PERF_RUNTIME_MEMORY_TRACKER_H
#define PERF_RUNTIME_MEMORY_TRACKER_H

#include <stdbool.h>
#include <stddef.h>

#include "collectors/runtime/memory/ledger.h"

#pragma GCC visibility push(hidden)

#define EXPORTED __attribute__((visibility("default")))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/*
 * The size map has a byte for each 8 bytes of addresses, in leaves that are made on demand. The
 * byte at a block's start is 0 for no block, the size plus 1, or MAP_LARGE and then the size, for
 * which so large a block has room.
 */
enum {
    MAP_ADDRESS_BITS = 48,
    MAP_LEAF_BITS = 27,
    MAP_GRAIN_BITS = 3,
    MAP_LEAVES = 1 << (MAP_ADDRESS_BITS - MAP_LEAF_BITS),
    MAP_LARGE = UINT8_MAX,
};

/* The kernel zeroes this in the child of any kind of fork, which so starts with no blocks. */
struct heap {
    struct ledger_account *account;
    uint8_t *leaves[MAP_LEAVES];
};

struct tracker {
    bool is_started;
    struct ledger *ledger; /* NULL outside a measured run */
    struct heap *heap;     /* NULL if this program is not measured */
    bool takes_stacks;
    char program[PATH_MAX];
};

/* An allocation's stack is taken with the chance (base + size * per_byte) / SAMPLER_SURE. */
struct sampler {
    uint64_t random;
    float miss; /* SAMPLER_SURE - base, so that a new thread takes its first stack */
    float per_byte;
};
#define SAMPLER_SURE 0x1p24F

struct tracker_thread {
    /* Inside the allocator or this library, whose own calls are not the program's. */
    bool is_busy;
    bool was_called_busy;
    /* While operator new runs: its caller's size, and how much the C++ library may round it up. */
    size_t new_size, new_slack;
    struct sampler sampler;
    uint64_t untallied; /* allocations made beside other threads, without a tally */
    struct ledger_amount *tally;
    const struct ledger_account *tally_owner; /* after a fork, the tally is the parent's */
};

/* The functions that this library hides. */
struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
};

extern struct tracker tracker;
extern struct allocator next_allocator;
extern _Thread_local struct tracker_thread tracker_thread
    __attribute__((tls_model("initial-exec")));

/* start.c. Other libraries allocate before our constructor runs, so every entry may start us. */
void tracker_start(void);
/* Sets a function pointer to the definition that ours hides, or to NULL. */
void tracker_find_next(void *function, const char *name);
void tracker_report_gap(enum ledger_gap gap, const char *program);

/* blocks.c. All keep errno, and take NULL. */
void block_add(void *block, size_t size);
/* Returns the block's size, or BLOCK_UNKNOWN. Call it before another thread can get the address. */
size_t block_remove(void *block);
/* Undoes block_remove. */
void block_restore(void *block, size_t size);
#define BLOCK_UNKNOWN SIZE_MAX

/* stacks.c. `chance` is what the sampler gave this allocation, and may pass SAMPLER_SURE. */
void stack_record(const struct ledger_account *account, size_t size, float chance);

/* new.c and exec.c */
void operators_find_next(void);
void exec_find_next(void);

static inline void tracker_ensure_started(void)
{
    if (UNLIKELY(!tracker.is_started))
        tracker_start();
}

#pragma GCC visibility pop

#endif
