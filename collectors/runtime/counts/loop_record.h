/* SPDX-License-Identifier: MIT */
/* What the runtime tells the benchmarks collector about a framework's timed loops. */
#ifndef PERF_RUNTIME_COUNTS_LOOP_RECORD_H
#define PERF_RUNTIME_COUNTS_LOOP_RECORD_H

#include <stdint.h>

/* Without it the hooks do nothing. Its value is the framework: one of the next two. */
#define LOOPS_VARIABLE "PERF_LOOPS"
#define LOOPS_GOOGLE "google-benchmark"
#define LOOPS_CATCH2 "catch2"
/* In the run's folder. It holds records, each followed by its counts. */
#define LOOPS_FILE "loops"

/* Google Benchmark must be given this least time, against which the runtime sets its clock. */
#define LOOPS_GOOGLE_MIN_TIME "0.001"

/* Of a case's records, the last one stands. */
struct loop_record {
    uint64_t number;     /* of the case in its process */
    uint64_t iterations; /* of all threads; or 0 if the case cannot be counted */
    uint64_t spans;      /* between one thread's start, pauses and finish */
    uint64_t cpu_ns;     /* of that thread in those, */
    uint64_t waited_ns;  /* and the rest of their time, if the thread ever chose to wait */
    uint64_t threads;
    uint64_t has_own_clock; /* the case reports a time that it has measured itself */
    uint64_t count;
};

struct loop_count {
    uint64_t module;  /* its id */
    uint64_t counter; /* its offset in slot 0 */
    uint64_t count;
};

#endif
