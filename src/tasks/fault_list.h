/* Misuses of shared memory. Those of one kind between the same source lines count as one entry. */
#ifndef PERF_TASKS_FAULT_LIST_H
#define PERF_TASKS_FAULT_LIST_H

#include "profile/task_graph.h"

enum { FAULTS_MAX = 10000 };

enum fault_kind {
    FAULT_RACE,            /* `other` is the earlier access */
    FAULT_READ_AFTER_FREE, /* for these three, the free */
    FAULT_WRITE_AFTER_FREE,
    FAULT_DOUBLE_FREE,
    FAULT_INVALID_FREE, /* of what is not the start of a block; there is no `other` */
    FAULT_OUT_OF_RANGE, /* `other` is the allocation, if there is one */
    FAULT_LEAK,         /* `vertex` is the allocation; there is no `other` */
};

struct fault {
    enum fault_kind kind;
    uint32_t vertex, other; /* of the first case; TASK_NONE for no other */
    size_t count;           /* the vertices at fault; in a race, the later one of the two is */
    double bytes;           /* that those vertices name */
    uint32_t last_counted;  /* private */
};

struct fault_list {
    const struct task_graph *graph;
    struct fault *items;
    size_t count;
    bool is_cut_short; /* there are more than FAULTS_MAX */

    /* private */
    size_t capacity;
    uint32_t *lines; /* for each site: one number for all those on a source line */
    struct names keys;
};

void fault_list_start(struct fault_list *list, const struct task_graph *graph);
/* Counts a vertex, and returns its entry if that is new. Any vertex on the other line will do. */
struct fault *fault_list_add(struct fault_list *list, enum fault_kind kind, uint32_t vertex,
                             uint32_t other);
void fault_list_free(struct fault_list *list);

#endif
