/*
 * Races: two accesses to the same bytes, of which one writes or frees, that no path of the graph
 * puts in order. It finds every such pair of source lines, and no other. An access takes
 * logarithmic time for each line of the program that touches shared memory.
 */
#ifndef PERF_TASKS_RACES_H
#define PERF_TASKS_RACES_H

#include "tasks/allocations.h"
#include "tasks/fault_list.h"

void races_find(struct fault_list *faults, const struct allocations *blocks);

#endif
