/* SPDX-License-Identifier: MIT */
/*
 * What the rewritten code, its runtime and the collector agree on.
 *
 * Each basic block adds to a counter through the GS segment, as in `incq %gs:counter(%rip)`. An
 * object's counters come in pages, and each page is followed by room for COUNTS_SLOTS - 1 copies of
 * it. A thread whose GS base is so many pages thus has a slot of its own in every module, and needs
 * no lock. The runtime maps a file over each module's counters, which outlives any crash.
 */
#ifndef PERF_RUNTIME_COUNTS_LAYOUT_H
#define PERF_RUNTIME_COUNTS_LAYOUT_H

#include <stdatomic.h>
#include <stdint.h>

/* The folder for one run's files: the ledger, and one for each module. */
#define COUNTS_FOLDER_VARIABLE "PERF_COUNTS"
#define COUNTS_LEDGER_FILE "ledger"
/* Then its id in 16 hex digits. The first page holds the module's path, and its counters follow. */
#define COUNTS_MODULE_FILE "module-"

#define COUNTS_SECTION "perf_counters"
/* Linkers treat it as debug information, so it keeps no code alive and may name code that is gone.
 */
#define COUNTS_MAP_SECTION ".debug_perf_counts"

enum {
    COUNTS_PAGE_BYTES = 4096,
    COUNTS_PER_PAGE = COUNTS_PAGE_BYTES / sizeof(uint64_t),
    COUNTS_SLOTS = 64, /* slot 0 is shared by the threads that found no other */
    COUNTS_STRIDE_BYTES = COUNTS_SLOTS * COUNTS_PAGE_BYTES,
    COUNTS_EIGHTHS = 8,      /* costs that vary are added in eighths of an instruction */
    COUNTS_SHORT_BYTES = 32, /* a search or comparison that ends sooner has only its fixed cost */
    COUNTS_REGION_NAME_BYTES = 124,
    COUNTS_SAMPLES_MAX = 1 << 14,
    COUNTS_SAMPLE_NS = 1000000,
};

/*
 * The map is a list of records, each a byte with its kind and then little-endian fields. Most have
 * an address of 8 bytes, and as varints the number of a counter and a weight.
 */
enum counts_record {
    COUNTS_OBJECT = 1, /* only the address of the counters that the next records mean */
    COUNTS_CODE,       /* `weight` instructions for each count */
    COUNTS_REPEATS,    /* eighths: the turns of a string instruction */
    COUNTS_LIBRARY,    /* `weight` instructions for each call of a library */
    COUNTS_BYTES,      /* eighths: what the calls of a library cost by their bytes */
    COUNTS_ENTRY,      /* calls of the function whose name has the hash `weight` */
    COUNTS_CALL,       /* calls from here to such a function */
    COUNTS_INLINE,     /* times that inline assembly ran, which is not counted */
    COUNTS_FOREIGN,    /* only the name of a file that is not counted, ending in NUL */
};

/* The library calls whose cost the runtime works out from their arguments. */
enum counts_probe {
    PROBE_LENGTH,
    PROBE_SECOND_LENGTH,
    PROBE_BOTH_LENGTHS,
    PROBE_BOTH_BOUNDED,
    PROBE_BOUNDED_LENGTH,
    PROBE_FIND_CHARACTER,
    PROBE_FIND_BYTE,
    PROBE_FIND_LAST_BYTE,
    PROBE_FIND_TEXT,
    PROBE_FIND_FOLDED,
    PROBE_FIND_BYTES,
    PROBE_SPAN,
    PROBE_COMPLEMENT_SPAN,
    PROBE_COMPARE_TEXT,
    PROBE_COMPARE_BOUNDED,
    PROBE_COMPARE_BYTES,
    PROBE_COMPARE_FOLDED,
    PROBE_COMPARE_FOLDED_BOUNDED,
    PROBE_CLEAR,
    PROBE_SECOND_TIMES_THIRD,
    PROBE_SORT,
    PROBE_NUMBER,
    PROBE_MATCH,
    PROBE_WIDEN,
    PROBE_WIDE_LENGTH,
    PROBE_WIDE_SECOND_LENGTH,
    PROBE_WIDE_BOTH_LENGTHS,
    PROBE_WIDE_COUNT,
    PROBE_WIDE_FIND_CHARACTER,
    PROBE_WIDE_FIND_BOUNDED,
    PROBE_WIDE_FIND_TEXT,
    PROBE_WIDE_STRING_FIND,
    PROBE_STRING_REPLACE,
    PROBE_STRING_FILL,
    PROBE_STRING_ERASE,
    PROBE_STRING_TAIL,
    PROBE_STRING_TAIL_AT_SECOND,
    PROBE_STRING_TAIL_AT_THIRD,
    PROBE_STRING_COPY,
    PROBE_STRING_COPY_PART,
    PROBE_STRING_COPY_RANGE,
    PROBE_STRING_SIZE,
    PROBE_STRING_COMPARE,
    PROBE_STRING_COMPARE_PART,
    PROBE_STRING_FIND,
    PROBE_STRING_FIND_LAST,
    PROBE_STRING_FIRST_OF,
    PROBE_STRING_FIRST_NOT_OF,
    PROBE_STRING_LAST_OF,
    PROBE_STRING_LAST_NOT_OF,

    /* One of these is added where a member of std::string takes no pointer and length. */
    PROBE_TAKES_TEXT = 1 << 8,
    PROBE_TAKES_STRING = 2 << 8,
    PROBE_TAKES_CHARACTER = 3 << 8,
    PROBE_TAKES = 3 << 8,
};

struct counts_slot {
    _Atomic int32_t owner;   /* a thread's id, or 0 */
    _Atomic uint32_t region; /* its number plus 1, for good; 0 while the slot is unused */
};

/* Region 0 is the whole program. */
struct counts_region {
    uint32_t parent;
    char name[COUNTS_REGION_NAME_BYTES];
};

/* Where a thread was when the CPU timer struck. */
struct counts_sample {
    uint64_t module;  /* its id; or 0 for code that has no counters */
    uint64_t address; /* as in the module's file */
    uint64_t ticks;
};

/* One for a run, shared by all its processes. It starts as zeros. */
struct counts_ledger {
    struct counts_slot slots[COUNTS_SLOTS];
    _Atomic uint32_t region_claims; /* region N is claimed by the Nth claim */
    _Atomic uint32_t is_region_ready[COUNTS_SLOTS];
    struct counts_region regions[COUNTS_SLOTS];
    _Atomic uint32_t lacks_slots; /* a thread or a region went without one */
    _Atomic uint32_t has_failed;  /* a module's counters could not be mapped */
    uint32_t wants_samples;       /* set by the collector */
    _Atomic uint32_t sample_count;
    struct counts_sample samples[COUNTS_SAMPLES_MAX];
};

#endif
