/* One of the kernel's event counters, for user space only. It needs libc alone. */
#ifndef PERF_UTIL_RUNNER_COUNTER_H
#define PERF_UTIL_RUNNER_COUNTER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

struct counter_event {
    uint32_t type; /* as perf_event_open takes them */
    uint64_t config;
};

/*
 * Counts this thread from now; or, `for_children`, each later child from its exec, with all its
 * threads and children. Returns a descriptor, or -1 with errno set.
 */
static inline int counter_open(struct counter_event event, bool for_children)
{
    struct perf_event_attr attributes = {
        .type = event.type,
        .size = sizeof(attributes),
        .config = event.config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = for_children,
        .inherit = for_children,
        .enable_on_exec = for_children,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* 0 unless it counted all the time: the kernel lets events take turns at the hardware. */
static inline int64_t counter_read(int fd)
{
    struct {
        uint64_t count, enabled_ns, running_ns;
    } reading;
    const bool is_whole = read(fd, &reading, sizeof(reading)) == sizeof(reading) &&
                          reading.running_ns >= reading.enabled_ns;
    return is_whole ? (int64_t)reading.count : 0;
}

#endif
