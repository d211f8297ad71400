/*
 * What a call into libc or libstdc++ is taken to cost. The model looks at arguments and results, so
 * it gives the same count on every processor, whichever routines the library picks there.
 */
#ifndef PERF_INSTRUMENT_ASSEMBLER_LIBRARY_MODEL_H
#define PERF_INSTRUMENT_ASSEMBLER_LIBRARY_MODEL_H

#include "collectors/runtime/counts/layout.h"
#include "instrument/assembler/instruction.h"

/* Where the part of the cost that grows comes from. */
enum library_amount {
    AMOUNT_NONE,
    AMOUNT_SECOND_ARGUMENT, /* bytes */
    AMOUNT_THIRD_ARGUMENT,
    AMOUNT_LENGTH,        /* the result; or else PROBE_LENGTH */
    AMOUNT_PRINTED,       /* the result, unless it is negative */
    AMOUNT_ITEMS,         /* the result, times the size in the second argument */
    AMOUNT_CHECKED_ITEMS, /* the same, with the size in the third */
    AMOUNT_PROBED,
};

struct library_cost {
    const char *names; /* between spaces; ? is any letter, and a final * any rest */
    unsigned instructions;
    enum library_amount amount;
    enum counts_probe probe;
};

/* In eighths of an instruction, as a power of two. A copied or scanned byte costs one eighth. */
enum { LIBRARY_PRINTED_BYTE_SHIFT = 6 };

/* NULL if the model does not know the function. */
const struct library_cost *library_model_find(struct span name);

#endif
