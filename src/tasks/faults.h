/* What a task graph shows to be wrong with a program's use of shared memory. */
#ifndef PERF_TASKS_FAULTS_H
#define PERF_TASKS_FAULTS_H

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

/* The cases of one kind between the same source lines count as one fault. */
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

enum { FAULTS_LISTED_MAX = 10 }; /* for people, unless they ask for all */

/* By kind, and then in the order of their first cases. End with fault_list_free. */
void task_faults_find(struct fault_list *out, const struct task_graph *graph);
void fault_list_free(struct fault_list *list);

/* "race", "read-after-free", "write-after-free", "double-free", "invalid-free", ... */
const char *fault_kind_name(enum fault_kind kind);
/* One line, which the caller frees: "race: the write at a.c:3 in Fill may run together ..." */
char *fault_describe(const struct fault *fault, const struct task_graph *graph);

#endif
