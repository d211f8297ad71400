/* SPDX-License-Identifier: MIT */
/*
 * The event file, which a recorded process leaves in the folder that EVENTS_VARIABLE names.
 *
 * After EVENTS_MAGIC come events, in the order of a run on one processor. Each is its kind and
 * then its fields: LEB128 numbers, and strings that end in NUL. The kinds up to EVENT_EXIT begin
 * with the time in ns since the last such event, less the cost of recording, and then a site.
 */
#ifndef PERF_RUNTIME_PARALLEL_EVENTS_H
#define PERF_RUNTIME_PARALLEL_EVENTS_H

#define EVENTS_LIBRARY "libperf-parallel.so"
#define EVENTS_VARIABLE "PERF_PARALLEL_EVENTS"
/* Set if the TSC may serve as the clock. */
#define EVENTS_TSC_VARIABLE "PERF_PARALLEL_TSC"
/* The path of a libomp for programs that bring none, or "". If it is unset, one is preloaded. */
#define EVENTS_LIBOMP_VARIABLE "PERF_PARALLEL_LIBOMP"
#define EVENTS_MAGIC "perf-events-1\n"

/* Each timed event is two vertices: its own, and the segment before it. */
enum { EVENTS_TIMED_MAX = 25000000, EVENTS_TEXT_MAX = 4096 };

/* The exit status of a process that stops because it cannot be recorded any further. */
enum { EVENTS_STATUS_STOPPED = 86 };

enum event_kind {
    EVENT_FORK,       /* the procedure's site; what follows is the child's, up to its end */
    EVENT_END,        /* waits for nothing */
    EVENT_WAIT,       /* for the activation's own children */
    EVENT_GROUP_WAIT, /* closes the latest EVENT_GROUP, and waits for all that was started since */
    EVENT_CHOICE,     /* the branch */
    EVENT_ALLOCATE,   /* these four: address, count, element size */
    EVENT_FREE,
    EVENT_READ,
    EVENT_WRITE,
    EVENT_EXIT, /* the last event, which ends every open activation; its site is ignored */

    EVENT_SITE,      /* line, function, file; sites are numbered from 0 in this order */
    EVENT_GROUP,     /* opens a group */
    EVENT_RELEASE,   /* the address of a freed block, which may now be used for anything */
    EVENT_WARNING,   /* a text for the user */
    EVENT_FAILURE,   /* the last event: why the recording stopped */
    EVENT_CODE_SITE, /* a site too: an address as in a module's file, and the module's path */
    EVENT_UNGROUP,   /* closes the latest EVENT_GROUP, and waits for nothing */
    EVENT_GAP,       /* an openmp_gap, and its site */
    EVENT_KINDS,
};

#endif
