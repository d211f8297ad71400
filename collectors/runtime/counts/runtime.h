/* SPDX-License-Identifier: MIT */
/* What the files of the counting runtime share. */
#ifndef PERF_RUNTIME_COUNTS_RUNTIME_H
#define PERF_RUNTIME_COUNTS_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include "collectors/runtime/counts/layout.h"

#define COUNTS_EXPORT __attribute__((visibility("default")))

/* Each module with counters calls this before its other constructors. */
COUNTS_EXPORT void perf_counts_attach(char *counters, const char *end);
/* The instructions that this thread has run, in eighths, if the code was rewritten as a clock. */
COUNTS_EXPORT uint64_t perf_counts_clock(void);
COUNTS_EXPORT void perf_counts_begin_region(const char *name);
COUNTS_EXPORT void perf_counts_end_region(const char *name);
/* Called by perf_counts_probe, with the arguments of the library call that is about to be made. */
void counts_charge(const uintptr_t *arguments, enum counts_probe probe, uintptr_t counter);

/* The run's ledger; or, outside a run, one of this process alone. */
struct counts_ledger *counts_ledger(void);

/* Opens a file in the run's folder for reading and writing. */
int counts_open_file(const char *name, int flags);
/* Tells of the module with this number, in order of loading. False if there are fewer. */
bool counts_describe_module(uint64_t *id, size_t *counter_bytes, size_t number);

/* Gives this thread a slot, unless it has one. */
void counts_ensure_slot(void);
/* Samples where the CPU time goes, if the collector asked for that. */
void counts_start_sampling(void);

#endif
