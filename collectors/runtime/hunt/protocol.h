/* SPDX-License-Identifier: MIT */
/*
 * How a hunt talks to the fork server, a library that is preloaded into the job's command. The
 * server replies once when it is ready. Then each byte of request forks one run, which reads the
 * input file anew, and gets one reply. HUNT_STOP_SIGNAL ends the present run.
 */
#ifndef PERF_RUNTIME_HUNT_PROTOCOL_H
#define PERF_RUNTIME_HUNT_PROTOCOL_H

#include <stdint.h>

#define HUNT_FOLDER_VARIABLE "PERF_HUNT"
#define HUNT_REQUESTS_FILE "requests"
#define HUNT_REPLIES_FILE "replies"
#define HUNT_NOTES_FILE "notes"
#define HUNT_STOP_SIGNAL SIGUSR1

enum hunt_fork_point {
    HUNT_FORK_NOWHERE,    /* a server has started already */
    HUNT_FORK_AT_COMMAND, /* each run is the whole command */
    HUNT_FORK_AT_PROGRAM, /* each run is the first counted program, already loaded */
};

enum {
    HUNT_STACK_BYTES = 8 << 20,
    HUNT_FILE_BYTES = 64 << 20,
    HUNT_MEMORY_MIB = 2048,
    HUNT_FRAMES_MAX = 64,
};

struct hunt_reply {
    int32_t server; /* its process id */
    int32_t wait_status;
    int64_t cpu_ns, rss_bytes;
};

struct hunt_frame {
    uint64_t module;  /* as in counts/layout.h */
    uint64_t address; /* as in the module's file */
};

/* A file that all processes of a run share. The hunt clears it before each run. */
struct hunt_notes {
    int32_t fork_point;
    int32_t signal;       /* of a crash */
    uint32_t stack_bytes; /* the main thread's deepest; HUNT_STACK_BYTES after an overflow */
    uint32_t frame_count;
    int64_t sample_ns; /* set by the hunt: the CPU time after which the run crashes; or 0 */
    struct hunt_frame frames[HUNT_FRAMES_MAX]; /* of a crash, the innermost first */
};

/* For the library's own files. */
int hunt_open(const char *name, int flags);
void hunt_start_notes(struct hunt_notes *shared);
void hunt_plan_sample(void);

#endif
