/* SPDX-License-Identifier: MIT */
/* Writes the tasks' logs as an event file: the run that one processor would have made. */
#ifndef PERF_RUNTIME_OPENMP_OUTPUT_H
#define PERF_RUNTIME_OPENMP_OUTPUT_H

/* Once, by the thread that has claimed the writer. It closes the file. */
void output_write(void);

#endif
