/*
 * Lets the counting runtime see where a benchmark framework's timed loop begins and ends. The
 * project's uses of a few of its functions are pointed at thunks, so it does not matter how the
 * framework itself was built or linked. collectors/runtime/counts/cases.c has the other end.
 */
#ifndef PERF_INSTRUMENT_ASSEMBLER_FRAMEWORKS_H
#define PERF_INSTRUMENT_ASSEMBLER_FRAMEWORKS_H

#include "util/buffer.h"

/* Changes an object's assembly in place. Most objects use no framework, and stay as they are. */
void frameworks_add_hooks(struct buffer *assembly);

#endif
