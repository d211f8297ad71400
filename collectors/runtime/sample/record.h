/* SPDX-License-Identifier: MIT */
/* What the timer's library appends to the collector's file. Each record takes one write. */
#ifndef PERF_RUNTIME_SAMPLE_RECORD_H
#define PERF_RUNTIME_SAMPLE_RECORD_H

#include <stdint.h>

#define TIMER_LIBRARY "libperf-sample.so"
/* "FIRST:INTERVAL:PATH", with the two times in nanoseconds of a thread's CPU time. */
#define TIMER_VARIABLE "PERF_SAMPLE"

/* Registers have DWARF's numbers, with the counter last. REGISTER_RETURN is the return address. */
#ifdef __aarch64__
enum { REGISTER_FP = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_PC = 32, REGISTERS };
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_PC = 16, REGISTERS };
#endif
enum { SAMPLED_STACK_BYTES = 32 << 10 };

enum timer_record_kind {
    TIMER_SAMPLE, /* the registers follow, and then the stack from its pointer up */
    TIMER_MAPS,   /* whole lines of /proc/self/maps follow */
};

struct timer_record {
    uint32_t kind, pid;
    uint64_t bytes; /* that follow */
};

#endif
