/* SPDX-License-Identifier: MIT */
/* The sizes of live blocks, and the exact totals. This runs for every allocation. */
#include "collectors/runtime/memory/tracker.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ALONE __libc_single_threaded
#else
#define IS_ALONE false
#endif

#define COLD __attribute__((cold, noinline))

enum { ALLOCATIONS_BEFORE_TALLY = 4096 };

/* A large block's size may run past the last grain. */
enum { LEAF_BYTES = (1 << (MAP_LEAF_BITS - MAP_GRAIN_BITS)) + sizeof(size_t) };

static inline uint8_t **leaf_of(struct heap *heap, const void *block)
{
    return &heap->leaves[((uint64_t)(uintptr_t)block >> MAP_LEAF_BITS) % MAP_LEAVES];
}

static inline size_t grain_of(const void *block)
{
    return ((uintptr_t)block % (1U << MAP_LEAF_BITS)) >> MAP_GRAIN_BITS;
}

COLD static uint8_t *make_leaf(uint8_t **place)
{
    const int saved_errno = errno;
    uint8_t *rival = NULL;
    uint8_t *leaf = mmap(NULL, LEAF_BYTES, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (leaf == MAP_FAILED) {
        tracker_report_gap(GAP_NO_ROOM, tracker.program);
        leaf = NULL;
    } else {
        madvise(leaf, LEAF_BYTES, MADV_DONTFORK);
        madvise(leaf, LEAF_BYTES, MADV_NOHUGEPAGE);
        if (!__atomic_compare_exchange_n(place, &rival, leaf, false, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE)) {
            munmap(leaf, LEAF_BYTES);
            leaf = rival;
        }
    }
    errno = saved_errno;
    return leaf;
}

COLD static struct ledger_account *open_account(struct heap *heap)
{
    const uint32_t number = __atomic_fetch_add(&tracker.ledger->account_count, 1, __ATOMIC_RELAXED);
    if (number >= LEDGER_ACCOUNTS_MAX)
        tracker_report_gap(GAP_TOO_MANY_PROCESSES, tracker.program);
    struct ledger_account *account = &tracker.ledger->accounts[number % LEDGER_ACCOUNTS_MAX];
    struct ledger_account *rival = NULL;
    tracker_thread.sampler = (struct sampler){0};
    return __atomic_compare_exchange_n(&heap->account, &rival, account, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? account
               : rival;
}

static inline void map_block(struct heap *heap, const void *block, size_t size)
{
    uint8_t **place = leaf_of(heap, block);
    uint8_t *leaf = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!leaf) && !(leaf = make_leaf(place)))
        return;
    uint8_t *entry = leaf + grain_of(block);
    if (size + 1 < MAP_LARGE) {
        *entry = (uint8_t)(size + 1);
    } else {
        *entry = MAP_LARGE;
        memcpy(entry + 1, &size, sizeof(size));
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static inline uint64_t add_to(uint64_t *counter, uint64_t amount, bool is_alone)
{
    return is_alone ? *counter += amount : __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
}

/* When the tallies run out, a thread goes on with the account. */
COLD static void open_tally(const struct ledger_account *account)
{
    const uint32_t number = __atomic_fetch_add(&tracker.ledger->tally_count, 1, __ATOMIC_RELAXED);
    if (number >= LEDGER_TALLIES_MAX)
        return;
    tracker_thread.tally = &tracker.ledger->tallies[number].amount;
    tracker_thread.tally_owner = account;
    tracker_thread.untallied = 0;
}

static inline void count_block(struct ledger_account *account, size_t size, bool is_alone)
{
    struct tracker_thread *thread = &tracker_thread;
    if (!is_alone && thread->tally_owner == account) {
        thread->tally->allocations++;
        thread->tally->bytes += size;
    } else {
        add_to(&account->allocations, 1, is_alone);
        add_to(&account->bytes, size, is_alone);
        if (!is_alone && ++thread->untallied == ALLOCATIONS_BEFORE_TALLY)
            open_tally(account);
    }
    const uint64_t live = add_to(&account->live, size, is_alone);
    uint64_t peak = __atomic_load_n(&account->peak, __ATOMIC_RELAXED);
    if (is_alone)
        account->peak = live > peak ? live : peak;
    else
        while (live > peak && !__atomic_compare_exchange_n(&account->peak, &peak, live, true,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        }
}

static inline void sample_block(const struct ledger_account *account, size_t size)
{
    struct sampler *sampler = &tracker_thread.sampler;
    sampler->random = sampler->random * 6364136223846793005U + 1442695040888963407U;
    const float chance = SAMPLER_SURE - sampler->miss + (float)(int64_t)size * sampler->per_byte;
    if (UNLIKELY((float)(int32_t)(sampler->random >> 40) < chance))
        stack_record(account, size, chance);
}

void block_add(void *block, size_t size)
{
    struct heap *heap = tracker.heap;
    if (UNLIKELY(!block || !heap))
        return;
    struct ledger_account *account = __atomic_load_n(&heap->account, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!account))
        account = open_account(heap);
    map_block(heap, block, size);
    if (IS_ALONE)
        count_block(account, size, true);
    else
        count_block(account, size, false);
    if (tracker.takes_stacks)
        sample_block(account, size);
}

size_t block_remove(void *block)
{
    struct heap *heap = tracker.heap;
    uint8_t *leaf = block && heap ? __atomic_load_n(leaf_of(heap, block), __ATOMIC_ACQUIRE) : NULL;
    if (!leaf || !leaf[grain_of(block)])
        return BLOCK_UNKNOWN;
    uint8_t *entry = leaf + grain_of(block);
    size_t size = *entry - 1U;
    if (*entry == MAP_LARGE) {
        memcpy(&size, entry + 1, sizeof(size));
        memset(entry + 1, 0, sizeof(size));
    }
    *entry = 0;
    add_to(&heap->account->live, -(uint64_t)size, IS_ALONE);
    return size;
}

void block_restore(void *block, size_t size)
{
    if (size == BLOCK_UNKNOWN)
        return;
    map_block(tracker.heap, block, size);
    add_to(&tracker.heap->account->live, size, IS_ALONE);
}
