/* SPDX-License-Identifier: MIT */
/*
 * The counts of a benchmark's timed loop. A case runs a loop of one iteration, which takes the work
 * of first use out of the way, and then the longer one that is counted. All threads count, so that
 * a pool of workers does too, except those of the benchmark while they are outside the loop or
 * paused.
 */
#ifndef PERF_RUNTIME_COUNTS_LOOPS_H
#define PERF_RUNTIME_COUNTS_LOOPS_H

#include <time.h>

#include "collectors/runtime/counts/loop_record.h"
#include "collectors/runtime/counts/runtime.h"

enum { LOOP_ITERATIONS = 10, HEAVY_LOOP_ITERATIONS = 2 };

/* Starts the next case of this process. */
void loops_begin_case(void);
/* A thread says so before it waits for the others of its loop, and when it has finished. */
void loops_step_out(void);
void loops_step_in(void);

/* These are for a thread that has stepped out. The first of a loop's threads does the work. */
void loops_open(void);
void loops_add_iterations(uint64_t iterations);
void loops_close(bool is_last);
/* Whether the open loop has run so much that only few iterations should follow. */
bool loops_are_heavy(void);

/* The loop has something in it that the hooks do not see. */
void loops_spoil(void);
void loops_note_own_clock(void);
/* Whether this thread is in a loop, and not paused. */
bool loops_are_running(void);

/* libc's clock_gettime, which the runtime hides. */
int loops_read_clock(clockid_t clock, struct timespec *time);

#endif
