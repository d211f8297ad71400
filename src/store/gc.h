/*
 * Packing the store; docs/store.md gives the order of the steps. A crash at any of them loses
 * nothing. Readers go on meanwhile, and writers wait only while files are listed or deleted.
 */
#ifndef PERF_STORE_GC_H
#define PERF_STORE_GC_H

#include "store/store.h"

struct gc_plan {
    /*
     * A thorough pass squashes the refs, packs what they hold, and deletes the rest. Otherwise that
     * waits until the store has grown by half, and only the newest files are merged.
     */
    bool is_thorough;
    int64_t remotes_unused_since_ns; /* their tracking refs go */
};

struct gc_report {
    uint64_t bytes_before, bytes_after; /* on disk */
    size_t strays; /* profiles that no ref ever led to; they are kept for fsck */
};

/* Whether enough files have piled up. It lists a few folders, however large the store is. */
bool gc_is_due(const char *path);
/* Refuses a damaged store, and then deletes nothing. */
int gc_pack(struct gc_report *out, struct store *store, const struct gc_plan *plan);
/* Adds the cure to the message of an error that tells of damage. */
int gc_refuse_damage(const struct store *store);

#endif
