/*
 * One step from a frame to its caller, by the rules that libdw reads from a file. A site's rules
 * are looked up once and then only applied, which is what keeps sampling cheap.
 */
#ifndef PERF_SAMPLE_UNWIND_H
#define PERF_SAMPLE_UNWIND_H

#include <elfutils/libdw.h>

#include "collectors/runtime/sample/record.h"

struct unwinding {
    uint64_t registers[REGISTERS];
    const char *stack; /* a copy, of `stack_bytes` from `stack_start` up */
    uint64_t stack_start, stack_bytes;
    bool is_after_call; /* the counter is a return address, and so lies just past its call */
};

enum unwind_step { UNWIND_CALLER, UNWIND_OUTERMOST, UNWIND_LOST };

/* Without a `frame`, it tries the frame pointer. */
enum unwind_step unwind_step(struct unwinding *state, Dwarf_Frame *frame);

#endif
