/*
 * How perf talks to perf-runner:
 *
 *     perf-runner FLAGS TIMEOUT_NS EVENT COUNT NAME=VALUE... PROGRAM ARGUMENT...
 *
 * EVENT is the TYPE:CONFIG of an event to count, or "-". COUNT is the number of NAME=VALUE.
 * The runner writes one report to RUNNER_REPORT_FD.
 */
#ifndef PERF_UTIL_RUNNER_PROTOCOL_H
#define PERF_UTIL_RUNNER_PROTOCOL_H

#include <stdint.h>

enum { RUNNER_REPORT_FD = 3 };

enum runner_flag {
    RUNNER_LOW_PRIORITY = 1,
    RUNNER_SPARE_LEFTOVERS = 2, /* processes that the command leaves behind may live on */
};

struct runner_report {
    int64_t wall_ns, user_ns, system_ns, rss_bytes;
    int64_t count; /* of EVENT, as counter_read gives it */
    int32_t wait_status;
    int32_t start_errno; /* why the program could not be started, or 0 */
    int32_t stopped_by;  /* SIGALRM after a timeout, another signal after an interrupt, or 0 */
    int32_t pid;
};

#endif
