/* SPDX-License-Identifier: MIT */
#include "collectors/runtime/parallel/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collectors/runtime/parallel/stopwatch.h"

enum {
    FLUSH_BYTES = 64 << 10,
    EVENT_BYTES_MAX = 3 * EVENTS_TEXT_MAX + 64,
    REHEARSALS = 15,
};

_Thread_local bool writer_is_mine;

static struct {
    unsigned char *at;
    struct stopwatch watch;
    uint64_t timed_count;
    uint64_t cost, debt, rehearsed; /* ns */
    uint32_t site_count;
    bool is_open;
    atomic_bool is_claimed, has_other_threads;
    char folder[PATH_MAX], path[PATH_MAX + 16];
    unsigned char bytes[FLUSH_BYTES + EVENT_BYTES_MAX];
} writer;

static _Noreturn void fail_to_write(void)
{
    dprintf(STDERR_FILENO, "perf: cannot write %s: %s; set TMPDIR to a folder with room\n",
            writer.path, strerror(errno));
    _exit(EXIT_FAILURE);
}

/* The file is open only for a moment, as the program may close descriptors that it does not know.
 */
static void flush(void)
{
    const int saved_errno = errno;
    const int fd = open(writer.path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0)
        fail_to_write();
    for (const unsigned char *from = writer.bytes; from < writer.at;) {
        const ssize_t written = write(fd, from, (size_t)(writer.at - from));
        if (written < 0 && errno != EINTR)
            fail_to_write();
        from += written < 0 ? 0 : written;
    }
    close(fd);
    writer.at = writer.bytes;
    errno = saved_errno;
}

static void begin_file(void)
{
    writer.at = mempcpy(writer.bytes, EVENTS_MAGIC, sizeof(EVENTS_MAGIC) - 1);
}

void writer_pause(void)
{
    stopwatch_pause(&writer.watch);
}

void writer_resume(void)
{
    stopwatch_resume(&writer.watch);
}

void writer_number(uint64_t number)
{
    unsigned char *at = writer.at;
    for (; number >= 0x80; number >>= 7)
        *at++ = (unsigned char)(number | 0x80);
    *at++ = (unsigned char)number;
    writer.at = at;
}

void writer_text(const char *text, size_t length)
{
    writer.at = mempcpy(writer.at, text, length < EVENTS_TEXT_MAX ? length : EVENTS_TEXT_MAX - 1);
    *writer.at++ = '\0';
}

void writer_untimed(enum event_kind kind)
{
    if (writer.at >= writer.bytes + FLUSH_BYTES) {
        writer_pause();
        flush();
        writer_resume();
    }
    *writer.at++ = (unsigned char)kind;
}

/* Clocks tick coarsely, so what a short segment cannot pay, the next does. Else errors would add
 * up. */
static uint64_t subtract_cost(uint64_t time)
{
    const uint64_t due = writer.cost + writer.debt;
    const uint64_t paid = time < due ? time : due;
    writer.debt = due - paid < writer.cost ? due - paid : writer.cost;
    return time - paid;
}

void writer_measured(enum event_kind kind, uint64_t time_ns, uint32_t site)
{
    if (++writer.timed_count > EVENTS_TIMED_MAX)
        writer_fail("the task graph has more than the limit of 50 million vertices; use a smaller "
                    "input, or give each activation more work");
    writer_untimed(kind);
    writer_number(time_ns);
    writer_number(site);
}

static uint64_t end_segment(void)
{
    const uint64_t time = stopwatch_lap(&writer.watch);
    writer.rehearsed += time;
    return subtract_cost(time);
}

void writer_timed(enum event_kind kind, uint32_t site)
{
    writer_measured(kind, end_segment(), site);
}

uint32_t writer_site(const char *function, size_t function_length, const char *file, uint32_t line)
{
    writer_untimed(EVENT_SITE);
    writer_number(line);
    writer_text(function, function_length);
    writer_text(file, strlen(file));
    return writer.site_count++;
}

uint32_t writer_code_site(const char *module, uint64_t address)
{
    writer_untimed(EVENT_CODE_SITE);
    writer_number(address);
    writer_text(module, strlen(module));
    return writer.site_count++;
}

void writer_warn(const char *text)
{
    writer_untimed(EVENT_WARNING);
    writer_text(text, strlen(text));
}

void writer_fail(const char *reason)
{
    /* The reader is spared the events, which are of no use now. */
    if (truncate(writer.path, 0) < 0)
        fail_to_write();
    begin_file();
    writer_untimed(EVENT_FAILURE);
    writer_text(reason, strlen(reason));
    flush();
    _exit(EVENTS_STATUS_STOPPED);
}

static int compare_costs(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void writer_calibrate(void (*rehearse)(void))
{
    uint64_t costs[REHEARSALS];
    writer_pause();
    flush();
    const struct stopwatch paused = writer.watch;
    const uint64_t timed_count = writer.timed_count;
    for (size_t i = 0; i < REHEARSALS; i++) {
        writer.rehearsed = writer.timed_count = 0;
        stopwatch_restart(&writer.watch);
        rehearse();
        costs[i] = writer.timed_count ? writer.rehearsed / writer.timed_count : 0;
        writer.at = writer.bytes;
    }
    qsort(costs, REHEARSALS, sizeof(*costs), compare_costs);
    writer.cost = costs[REHEARSALS / 2];
    writer.timed_count = timed_count;
    writer.watch = paused;
    writer_resume();
}

static void open_file(void)
{
    const int saved_errno = errno;
    writer_pause();
    snprintf(writer.path, sizeof(writer.path), "%s/XXXXXX", writer.folder);
    const int fd = mkostemp(writer.path, O_CLOEXEC);
    if (fd < 0)
        fail_to_write();
    close(fd);
    /* Its pages are touched now, while the watch stands. */
    memset(writer.bytes, 0, sizeof(writer.bytes));
    begin_file();
    writer.is_open = true;
    stopwatch_find_rate(&writer.watch);
    writer_resume();
    errno = saved_errno;
}

bool writer_has_recorded(void)
{
    return writer.is_claimed;
}

bool writer_claim_slowly(void)
{
    if (!*writer.folder)
        return false;
    if (atomic_exchange(&writer.is_claimed, true)) {
        writer.has_other_threads = true;
        return false;
    }
    open_file();
    writer_is_mine = true;
    return true;
}

/* A child in the middle of its parent's graph has none of its own. */
static void after_fork(void)
{
    if (writer.is_claimed)
        *writer.folder = '\0';
    else
        stopwatch_start(&writer.watch, writer.watch.uses_tsc);
    writer_is_mine = writer.is_open = false;
}

__attribute__((constructor)) static void start(void)
{
    const char *folder = getenv(EVENTS_VARIABLE);
    if (!folder || strlen(folder) >= sizeof(writer.folder))
        return;
    memcpy(writer.folder, folder, strlen(folder));
    pthread_atfork(NULL, NULL, after_fork);
    stopwatch_start(&writer.watch, getenv(EVENTS_TSC_VARIABLE) != NULL);
}

void writer_close(uint64_t time_ns)
{
    if (writer.has_other_threads)
        writer_warn(
            "only one thread is recorded; what the program's other threads did is left out");
    writer_measured(EVENT_EXIT, time_ns, 0);
    flush();
    *writer.folder = '\0';
    writer_is_mine = writer.is_open = false;
}

/* With a priority, it runs after the library's other destructors. */
__attribute__((destructor(101))) static void finish(void)
{
    if (writer.is_open)
        writer_close(end_segment());
}
