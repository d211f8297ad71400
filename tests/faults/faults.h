/*
 * A library that makes one step of changing files go wrong. A test links it, and preloads it into
 * the programs that it starts. They count their steps together, in a file that FAULT_PLAN names.
 */
#ifndef PERF_TESTS_FAULTS_H
#define PERF_TESTS_FAULTS_H

#include <stdatomic.h>
#include <sys/types.h>

enum fault_kind {
    FAULT_NONE,
    FAULT_KILL_ALL,    /* SIGKILL for the process group, in the middle of a write */
    FAULT_KILL_LEADER, /* for its leader alone, whose children go on */
    FAULT_FULL_DISK,   /* from that step on, whatever needs space fails */
    FAULT_BAD_WRITE,   /* that step alone fails */
};

struct fault_plan {
    enum fault_kind kind;
    long step; /* counted from 0 */
    atomic_long steps_taken;
};

/* Until then nothing is counted. Afterwards fsync is a step, but waits for no disk. */
void fault_follow_plan(void);

#endif
