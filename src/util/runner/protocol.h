/*
 * How perf talks to perf-runner:
 *
 *     perf-runner FLAGS TIMEOUT_NS EVENT COUNT NAME=VALUE... PROGRAM ARGUMENT...
 *
 * EVENT is the TYPE:CONFIG of an event to count, or "-". COUNT is the number of NAME=VALUE.
 * The runner writes one report to RUNNER_REPORT_FD. SIGTERM ends the command, SIGTSTP pauses it,
 * and SIGCONT resumes it with a new timeout.
 */
#ifndef PERF_UTIL_RUNNER_PROTOCOL_H
#define PERF_UTIL_RUNNER_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

enum { RUNNER_REPORT_FD = 3 };

enum runner_flag {
    RUNNER_LOW_PRIORITY = 1,
    RUNNER_KEEP_LEFTOVERS = 2, /* after a success, what the command left lives until SIGTERM */
    RUNNER_ASK_LEFTOVERS = 4,  /* what it left gets SIGTERM and a second before SIGKILL */
    RUNNER_FIXED_ADDRESSES = 8,
};

struct runner_report {
    int64_t wall_ns, user_ns, system_ns, rss_bytes;
    int64_t count; /* of EVENT, as counter_read gives it */
    int32_t wait_status;
    int32_t start_errno; /* why the program could not be started, or 0 */
    int32_t stopped_by;  /* SIGALRM after a timeout, another signal after an interrupt, or 0 */
    int32_t pid;
    bool was_paused;      /* the runner was stopped, or was asked to stop the command */
    bool command_paused;  /* the command was stopped, perhaps by itself */
    bool keeps_leftovers; /* the runner lives on */
};

#endif
