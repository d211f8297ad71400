/* SPDX-License-Identifier: MIT */
/* What the wrappers around libomp need of the OMPT tool. */
#ifndef PERF_RUNTIME_OPENMP_TOOL_H
#define PERF_RUNTIME_OPENMP_TOOL_H

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* Whether an address is the program's, and neither libomp's nor ours. */
bool tool_is_program(const void *address);
/* Whether libomp has started the tool. */
bool tool_is_running(void);

/* Around each request for a loop's next chunk. NULL stands for no more. */
void tool_end_chunk(void);
void tool_begin_chunk(const uint32_t *first_iteration);

#endif
