/* SPDX-License-Identifier: MIT */
/*
 * Writes a process's event file, and keeps the recorder's own time out of it. Only the first thread
 * that claims the writer may call the rest, and all of them keep errno.
 *
 *     if (writer_claim()) {
 *         writer_timed(EVENT_CHOICE, site);
 *         writer_number(branch);
 *     }
 */
#ifndef PERF_RUNTIME_PARALLEL_WRITER_H
#define PERF_RUNTIME_PARALLEL_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collectors/runtime/parallel/events.h"

extern _Thread_local bool writer_is_mine;
bool writer_claim_slowly(void);

/* Whether this thread is recorded. */
static inline bool writer_claim(void)
{
    return writer_is_mine || writer_claim_slowly();
}

/* Each begins an event. The first also ends a segment, and begins the next. */
void writer_timed(enum event_kind kind, uint32_t site);
void writer_untimed(enum event_kind kind);
/* An event has room for four numbers and three texts. */
void writer_number(uint64_t number);
void writer_text(const char *text, size_t length);

/* Writes a new site, and returns its number. */
uint32_t writer_site(const char *function, size_t function_length, const char *file, uint32_t line);
uint32_t writer_code_site(const char *module, uint64_t address);
void writer_warn(const char *text);
/* Ends the process, as the rest of its run would be in vain. */
_Noreturn void writer_fail(const char *reason);

/* For a recorder with its own clock: as writer_timed, and the last event. */
void writer_measured(enum event_kind kind, uint64_t time_ns, uint32_t site);
void writer_close(uint64_t time_ns);
/* Whether any thread has claimed the writer. */
bool writer_has_recorded(void);

/* The time between these two is in no segment. They nest. */
void writer_pause(void);
void writer_resume(void);

/*
 * Learns what an event costs, to take that out of each later segment. `rehearse` makes some dozens
 * of timed events as the program would, with nothing between them. All it writes is dropped, so its
 * sites must have been written before.
 */
void writer_calibrate(void (*rehearse)(void));

#endif
