/* SPDX-License-Identifier: MIT */
/*
 * What an OpenMP program has done, as a list of steps for each task.
 *
 * libomp runs tasks when and where it likes. Only the thread that runs a task adds to its list, and
 * a fork points to its child's, so the lists make a tree that is the same under any schedule.
 * Nothing is freed: the tree is written out when the program exits.
 */
#ifndef PERF_RUNTIME_OPENMP_LOG_H
#define PERF_RUNTIME_OPENMP_LOG_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collectors/runtime/openmp/gaps.h"

enum step_kind {
    STEP_TASK,       /* child: a task that may run beside its parent */
    STEP_UNDEFERRED, /* child: one that may not, but starts some that may */
    STEP_REGION,     /* child: a team */
    STEP_BARRIER,
    STEP_TASKWAIT,
    STEP_GROUP_BEGIN,
    STEP_GROUP_END,
    STEP_LOOP, /* child: the team. Only the first member has this step */
};

struct step {
    struct step *next;
    const void *address;
    void *child;
    uint64_t time : 56; /* ns, since the task's step before */
    uint64_t kind : 8;
};

struct task {
    struct step *first, *last;
    const void *address; /* where it was made */
    uint64_t time;       /* ns, since its last step */
};

/* A thread's part in a region. */
struct member {
    struct task task;
    unsigned index;
    /*
     * The chunks that it took of loops that hand them out as they run: a STEP_TASK for each, whose
     * time is its first iteration, and a STEP_LOOP after each loop.
     */
    struct task chunks;
    const void *loop; /* the one that it is in */
};

struct team {
    struct task *host; /* which met the region; NULL if that is not recorded */
    const void *address;
    unsigned size; /* as was asked for; a member that never ran has no address */
    struct member members[];
};

/* One for each thread. */
struct worker {
    struct task *task; /* NULL while it runs nothing that is recorded */
    bool is_counting;  /* false while the task waits, or libomp works for it */
    const void *spawn; /* the task construct that it is carrying out, if a wrapper saw it */
    bool has_spawned;
    unsigned yields;      /* since it last ran any of the program */
    const void *region;   /* likewise */
    const void *loop;     /* the worksharing loop that it last began */
    const void *taskloop; /* the one whose tasks it is making */

    /* private */
    uint64_t wall, used; /* the last readings of the two clocks */
    char *room;
    size_t room_left;
};

struct task_log {
    struct task root;
    atomic_bool is_full, lacks_memory;
    struct openmp_gaps gaps;
};

extern struct task_log task_log;
extern _Thread_local struct worker worker;

/* Measures the cost of recording. The calling thread runs the root from here on. */
void log_start(void);
/* Every callback stands between these two, so that its own time is nobody's. */
void log_enter(void);
void log_leave(void);
/* In place of log_enter, when the time since the last callback was spent waiting. */
void log_enter_idle(void);

/* These two return NULL once the log is full. */
struct task *log_task(const void *address);
struct team *log_team(const void *address, unsigned most_members);
/* `task` may be NULL. */
void log_step(struct task *task, enum step_kind kind, const void *address, void *child);

void log_gap(enum openmp_gap kind, const void *address);

#endif
