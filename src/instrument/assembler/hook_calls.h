/* The code that -finstrument-functions adds, which a clock must not take for the program's. */
#ifndef PERF_INSTRUMENT_ASSEMBLER_HOOK_CALLS_H
#define PERF_INSTRUMENT_ASSEMBLER_HOOK_CALLS_H

#include "instrument/assembler/block.h"

/*
 * The block's instructions, less those that call a hook. An instrumented function's prologue and
 * epilogue are left out too: they mostly save registers for the hooks, and run outside the pair of
 * them, where they would be charged to the caller.
 */
size_t block_count_without_hooks(const struct listing *listing, const struct block *block);

#endif
