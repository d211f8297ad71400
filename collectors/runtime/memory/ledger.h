/* SPDX-License-Identifier: MIT */
/*
 * The ledger: one sparse file for a run, which the collector makes and every process maps. A count
 * is in the file as soon as it is made, so _exit, exec and a crash lose nothing. Processes take no
 * lock in it, as one may die at any moment.
 */
#ifndef PERF_RUNTIME_MEMORY_LEDGER_H
#define PERF_RUNTIME_MEMORY_LEDGER_H

#include <limits.h>
#include <stdint.h>

#define LEDGER_VARIABLE "PERF_MEMORY_LEDGER"
#define LEDGER_LIBRARY "libperf-memory.so"

enum {
    LEDGER_ACCOUNTS_MAX = 1 << 18,
    LEDGER_TALLIES_MAX = 1 << 12,
    LEDGER_FRAMES_MAX = 1 << 19,
    LEDGER_MODULES_MAX = 1 << 10,
    LEDGER_DEPTH_MAX = 128,
    /* In place of a module's number. */
    LEDGER_MODULE_UNKNOWN = LEDGER_MODULES_MAX,
    LEDGER_MODULE_CUT, /* stands for the callers past LEDGER_DEPTH_MAX */
    /* Estimated allocations are fractions, kept in these parts of one. */
    LEDGER_ESTIMATE_PARTS = 256,
};

enum ledger_stacks { STACKS_SAMPLED, STACKS_ALL, STACKS_NONE };

/* Why a program was not measured. */
enum ledger_gap {
    GAP_STATIC,
    GAP_SANITIZER,
    GAP_OWN_ALLOCATOR,
    GAP_NO_ROOM,
    GAP_TOO_MANY_PROCESSES,
    GAP_CLEARED_ENVIRONMENT,
    GAP_KINDS,
};

/* One process, from its start or fork to its end or exec. It has a cache line to itself. */
struct ledger_account {
    _Alignas(64) uint64_t allocations;
    uint64_t bytes, live, peak;
};

struct ledger_amount {
    uint64_t allocations, bytes;
};

/* What a busy thread has counted apart from its process's account, as that needs no atomics. */
struct ledger_tally {
    _Alignas(64) struct ledger_amount amount;
};

/* A function on a call path. Frame 0 is the root, and a caller comes before its callees. */
struct ledger_frame {
    uint64_t address; /* of the function's start, as in the module's file */
    uint32_t module;
    uint32_t caller, first_callee, next_callee;
    struct ledger_amount certain;   /* of allocations whose stack was sure to be taken */
    struct ledger_amount estimated; /* what the samples of the others stand for */
};

struct ledger {
    uint32_t stacks; /* an enum ledger_stacks, set by the collector */
    uint32_t programs;
    uint32_t account_count, tally_count, last_frame; /* each may pass its limit */
    uint32_t has_gap[GAP_KINDS];
    char gap_programs[GAP_KINDS][NAME_MAX + 1]; /* the first of each kind */
    uint64_t module_keys[LEDGER_MODULES_MAX];   /* a hash table; 0 is free */
    struct ledger_account accounts[LEDGER_ACCOUNTS_MAX];
    struct ledger_tally tallies[LEDGER_TALLIES_MAX];
    struct ledger_frame frames[LEDGER_FRAMES_MAX];
    char module_paths[LEDGER_MODULES_MAX][PATH_MAX];
};

#endif
