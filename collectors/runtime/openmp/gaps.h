/* SPDX-License-Identifier: MIT */
/* What an OpenMP program did that a fork-join graph cannot hold. The collector words each. */
#ifndef PERF_RUNTIME_OPENMP_GAPS_H
#define PERF_RUNTIME_OPENMP_GAPS_H

enum openmp_gap {
    OPENMP_DEPEND,
    OPENMP_LOCK,
    OPENMP_CRITICAL,
    OPENMP_ORDERED,
    OPENMP_DETACH,
    OPENMP_TARGET,
    OPENMP_TEAMS,
    OPENMP_CANCEL,
    OPENMP_NESTED,
    OPENMP_THREAD,
    OPENMP_EARLY_EXIT,
    OPENMP_GAP_KINDS,
};

/* The first few places of each kind. */
enum { OPENMP_GAP_PLACES = 8 };

struct openmp_gaps {
    const void *_Atomic places[OPENMP_GAP_KINDS][OPENMP_GAP_PLACES];
};

#endif
