/* The figures of a task graph, in total and for each procedure. Times are in ns. */
#ifndef PERF_TASKS_STATISTICS_H
#define PERF_TASKS_STATISTICS_H

#include "profile/task_graph.h"

/* A grain is one task's own time, without its children's. All are NaN where there is no task. */
struct grain_sizes {
    double min, median, mean, max;
};

struct memory_traffic {
    double read, written, allocated; /* bytes */
};

/* Of some activations, each without its children. The program itself is no task. */
struct task_figures {
    uint64_t work;
    uint64_t span; /* their part of the critical path */
    size_t tasks;
    uint32_t depth; /* of the deepest; the program is at 0 */
    struct grain_sizes grain;
    struct memory_traffic traffic;
};

struct procedure_figures {
    const char *name; /* these two are the graph's */
    const struct task_site *site;
    struct task_figures own;
};

struct task_statistics {
    struct task_figures total;
    struct procedure_figures *procedures; /* by their part of the span, largest first */
    size_t procedure_count;
};

void task_statistics_find(struct task_statistics *out, const struct task_graph *graph);
void task_statistics_free(struct task_statistics *statistics);
/* All but the grain sizes, which do not add up. */
void task_figures_add(struct task_figures *total, const struct task_figures *own);

/* Work over span. A program that takes no time has 1. */
static inline double task_parallelism(const struct task_figures *total)
{
    return total->span ? (double)total->work / (double)total->span : 1;
}

static inline double task_bytes_moved(const struct task_figures *figures)
{
    return figures->traffic.read + figures->traffic.written;
}

/* From 0 to 1. */
static inline double task_share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

#endif
