/*
 * Packing the store; docs/store.md gives the order of the steps. A crash at any of them loses
 * nothing. Readers go on meanwhile, and writers wait only while files are listed or deleted.
 */
#ifndef PERF_STORE_GC_H
#define PERF_STORE_GC_H

#include "store/store.h"

enum gc_depth {
    GC_AS_NEEDED, /* merges the newest files, or does it all once those have added half as much */
    GC_FULL,      /* squashes the refs, packs what they hold, and deletes the rest */
};

struct gc_report {
    uint64_t bytes_before, bytes_after; /* on disk */
    size_t strays; /* profiles and records that no ref ever led to; they are kept for fsck */
};

/* Whether enough files have piled up. It lists five folders, however large the store is. */
bool gc_is_due(const struct store *store);
/* Refuses a damaged store, and then deletes nothing. */
int gc_pack(struct gc_report *out, struct store *store, enum gc_depth depth);
/* Adds the cure to the message of an error that tells of damage. */
int gc_refuse_damage(const struct store *store);

#endif
