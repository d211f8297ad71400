/* The basic blocks of a listing, and where in each a counter does no harm. */
#ifndef PERF_INSTRUMENT_ASSEMBLER_BLOCK_H
#define PERF_INSTRUMENT_ASSEMBLER_BLOCK_H

#include "instrument/assembler/listing.h"

struct block {
    size_t start, end;   /* lines */
    size_t instructions; /* the compiler's own */
    /* The counter goes before this line, which may be `end`. It is SIZE_MAX if there is to be none.
     */
    size_t counter_line;
    bool must_keep_flags; /* something reads them later */
};

/*
 * The block that begins at line `start`. A call ends a block too, since it may never return, or
 * return twice. `changes_carry` says whether the counter is an `add`, and not an `inc`.
 */
struct block block_at(const struct listing *listing, size_t start, bool changes_carry);

#endif
