/* SPDX-License-Identifier: MIT */
/*
 * The files through which perf and the runtime talk, all in the folder that RUNTIME_FOLDER_VARIABLE
 * names. perf writes the plan before a run. Each thread of the program maps an arena and keeps its
 * counts there, so they survive a crash or SIGKILL. Both sides are from one build of perf, on one
 * machine, so the structs are used as they are.
 */
#ifndef PERF_RUNTIME_LAYOUT_H
#define PERF_RUNTIME_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define RUNTIME_FOLDER_VARIABLE "PERF_RUNTIME_FOLDER"
#define RUNTIME_PLAN_FILE "plan"
#define RUNTIME_ARENA_PREFIX "arena-"
/* The paths, each ending in NUL, of modules that called a hook and are not in the plan. */
#define RUNTIME_MODULES_FILE "modules"

#define RUNTIME_MAGIC UINT64_C(0x3130747266726570)

enum {
    RUNTIME_TICK_SHIFT =
        4, /* durations are in sixteenths of a tick, as a hook costs less than one */
    RUNTIME_STRAYS_MAX = 64,
    RUNTIME_NODES_MAX = 1 << 20,
    RUNTIME_STRATUM_UNSIZED = 64, /* the others hold one power of two of sizes each */
};

/* The plan is this, then the modules, the symbols and the functions. */
struct runtime_plan {
    uint64_t magic;
    uint64_t arena_bytes;
    uint32_t module_count, symbol_count, function_count;
    uint32_t reservoir_capacity;
    double ticks_per_ns;
    bool uses_tsc;
    bool counts_instructions; /* a tick is then an eighth of one */
    bool throttles; /* time only some calls of a function that proves short and frequent */
};

struct runtime_module {
    uint64_t identity;
    uint32_t first_symbol, symbol_count;
};

/* Only selected ones, by address within each module. */
struct runtime_symbol {
    uint64_t address;
    uint64_t function;
};

struct runtime_function {
    uint64_t identifier_hash; /* see runtime_hash_identifier */
    uint64_t every;
};

/* What a pair of hooks costs, measured in the program itself. */
struct runtime_costs {
    int64_t timed, counted, unselected;
    int64_t inner; /* the part of `timed` that lies between a call's two clock readings */
};

/* One call path. Node 0 is the thread itself, and a parent comes before its children. */
struct runtime_node {
    uint64_t calls;
    uint64_t next_timed;
    uint64_t every;
    uint64_t timed; /* calls that were timed to their end since `settled_calls` */
    int64_t total;  /* of those */
    struct runtime_reservoir **strata; /* meaningful only inside the program */
    uint32_t unsized_stratum;
    uint32_t function, parent;
    uint32_t first_child, next_sibling;
    bool is_folded;     /* stands for deeper calls too, so its time is already in an ancestor's */
    uint64_t abandoned; /* calls that a longjmp or an exception left unfinished */
    uint64_t settled_calls; /* those before `every` last changed */
    int64_t settled_total;
    uintptr_t hook_caller;
};

struct runtime_sample {
    uint64_t size;
    int64_t elapsed;
};

/* A uniform sample of one function's calls in one stratum of sizes. */
struct runtime_reservoir {
    uint64_t seen;
    uint64_t next_kept;
    /* Over all that were seen: a sample would miss the rare dear call that decides these two. */
    int64_t seen_total;
    struct runtime_sample worst;
    uint32_t function, stratum;
    uint64_t count;
    int64_t elapsed_sum, overhead_sum; /* over the calls that were ever kept */
    struct runtime_sample samples[];   /* reservoir_capacity of them */
};

/* Calls without a path: made by a signal handler that interrupted a hook, or too deep. */
struct runtime_stray {
    uint64_t function, calls;
};

/* An arena is this, then RUNTIME_NODES_MAX nodes, then the reservoirs. The file is sparse. */
struct runtime_arena {
    uint64_t magic;
    uint64_t node_count, reservoir_count;
    struct runtime_stray strays[RUNTIME_STRAYS_MAX];
    struct runtime_costs costs;
    uint64_t is_full;
    uint64_t lacks_clock; /* its thread had no count of instructions to itself */
    struct runtime_node nodes[];
};

static inline size_t runtime_reservoir_bytes(size_t capacity)
{
    return sizeof(struct runtime_reservoir) + capacity * sizeof(struct runtime_sample);
}

static inline size_t runtime_reservoir_offset(size_t index, size_t capacity)
{
    return sizeof(struct runtime_arena) + RUNTIME_NODES_MAX * sizeof(struct runtime_node) +
           index * runtime_reservoir_bytes(capacity);
}

/* FNV-1a, as perf's own hash_bytes. */
static inline uint64_t runtime_hash(const void *bytes, size_t length)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Of the leading identifier alone, since compilers differ in what else __func__ holds. */
static inline uint64_t runtime_hash_identifier(const char *name)
{
    size_t length = *name == '~';
    for (unsigned char c; (c = (unsigned char)name[length]) != 0; length++)
        if (c != '_' && c < 0x80 && (c < '0' || c > '9') && ((c | 0x20) < 'a' || (c | 0x20) > 'z'))
            break;
    return runtime_hash(name, length);
}

static inline __attribute__((always_inline)) uint64_t runtime_ticks(bool uses_tsc)
{
#if defined(__x86_64__)
    if (uses_tsc)
        return __builtin_ia32_rdtsc();
#endif
    (void)uses_tsc;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
