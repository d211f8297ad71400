/* What a task graph shows to be wrong with a program's use of shared memory. */
#ifndef PERF_TASKS_FAULTS_H
#define PERF_TASKS_FAULTS_H

#include "tasks/fault_list.h"

enum { FAULTS_LISTED_MAX = 10 }; /* for people, unless they ask for all */

/* By kind, and then in the order of their first cases. End with fault_list_free. */
void task_faults_find(struct fault_list *out, const struct task_graph *graph);

/* "race", "read-after-free", "write-after-free", "double-free", "invalid-free", ... */
const char *fault_kind_name(enum fault_kind kind);
/* One line, which the caller frees: "race: the write at a.c:3 in Fill may run together ..." */
char *fault_describe(const struct fault *fault, const struct task_graph *graph);

#endif
