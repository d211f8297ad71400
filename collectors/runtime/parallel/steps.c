/* SPDX-License-Identifier: MIT */
/* What perf_parallel.h calls. The program runs in sequence, so its steps come in the file's order.
 */
#define PERF_RUNTIME_DEFINES_STEPS
#include "include/perf_parallel.h"

#include <stdio.h>

#include "collectors/runtime/parallel/writer.h"

#define BODY_SUFFIX "_perf_body_"

enum {
    SITE_SLOT_BITS = 16,
    SITE_SLOTS = 1 << SITE_SLOT_BITS,
    SITES_MAX = 50000,
    HELD_BLOCKS_MAX = 256,
    HELD_BYTES_MAX = 16 << 20,
    REHEARSED_CALLS = 32,
};

struct site {
    const char *function, *file;
    int line;
    uint32_t number;
};

struct held_block {
    size_t address, bytes;
};

static struct site sites[SITES_MAX + 1];
static size_t site_count;
static const struct site *pending_call; /* a PCall whose procedure has yet to begin */
static bool has_children;               /* that the open activation has not waited for */
static bool is_calibrated;

/* Freed blocks are held for a while, so that a late read finds them and not their successors. */
static struct held_block held[HELD_BLOCKS_MAX];
static size_t held_first, held_count, held_bytes;

static __attribute__((noinline)) void add_site(struct site *site, const char *function,
                                               const char *file, int line)
{
    if (++site_count > SITES_MAX)
        writer_fail("the program uses perf_parallel.h on more than the limit of 50,000 lines");
    const char *suffix = strstr(function, BODY_SUFFIX);
    const size_t length = suffix ? (size_t)(suffix - function) : strlen(function);
    *site =
        (struct site){function, file, line, writer_site(function, length, file, (uint32_t)line)};
}

/* Slots hold numbers, so that the few sites of a program share a few pages. */
static inline const struct site *find_site(const char *function, const char *file, int line)
{
    static uint16_t slots[SITE_SLOTS];
    const uint64_t key = (uintptr_t)function + ((uint64_t)(unsigned)line << 24);
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_SLOT_BITS);
    if (!site_count) {
        writer_pause();
        memset(slots, 0, sizeof(slots));
        writer_resume();
    }
    for (; slots[slot]; slot = (slot + 1) % SITE_SLOTS) {
        const struct site *site = &sites[slots[slot] - 1];
        if (site->function == function && site->line == line && site->file == file)
            return site;
    }
    writer_pause();
    struct site *site = &sites[site_count];
    add_site(site, function, file, line);
    slots[slot] = (uint16_t)site_count;
    writer_resume();
    return site;
}

/* Through a pointer, as the program's calls go through the PLT. */
static perf_step_hook_ *volatile step_hook = perf_runtime_step;
static const struct site *rehearsal_site;

static void rehearse(void)
{
    static const enum perf_step_ steps[] = {PERF_STEP_CALL_, PERF_STEP_ENTER_, PERF_STEP_END_,
                                            PERF_STEP_WAIT_};
    const struct site site = *rehearsal_site;
    for (size_t i = 0; i < REHEARSED_CALLS; i++)
#pragma GCC unroll 4
        for (size_t j = 0; j < sizeof(steps) / sizeof(*steps); j++)
            step_hook(site.function, site.file, site.line, steps[j], 0);
}

static __attribute__((noinline)) void calibrate(const struct site *site)
{
    is_calibrated = true;
    rehearsal_site = site;
    writer_calibrate(rehearse);
}

static __attribute__((noinline)) _Noreturn void refuse_call(void)
{
    char reason[EVENTS_TEXT_MAX];
    snprintf(reason, sizeof(reason),
             "%s:%d: PCall names an ordinary function; define it with parallel(Name, Params)",
             pending_call->file, pending_call->line);
    writer_fail(reason);
}

static inline const struct site *begin_step(const char *function, const char *file, int line,
                                            enum perf_step_ step)
{
    const struct site *site = find_site(function, file, line);
    if (!is_calibrated)
        calibrate(site);
    if (pending_call && step != PERF_STEP_ENTER_)
        refuse_call();
    return site;
}

int perf_runtime_step(PERF_PLACE_, enum perf_step_ step, int branch)
{
    if (!writer_claim())
        return 0;
    const struct site *site = begin_step(PERF_THERE_, step);
    if (step == PERF_STEP_CALL_) {
        pending_call = site;
    } else if (step == PERF_STEP_ENTER_) {
        if (!pending_call)
            return 0;
        writer_timed(EVENT_FORK, pending_call->number);
        writer_number(site->number);
        pending_call = NULL;
        has_children = false;
        return 1;
    } else if (step == PERF_STEP_CHOICE_) {
        writer_timed(EVENT_CHOICE, site->number);
        writer_number((unsigned)branch);
    } else {
        if (has_children || step == PERF_STEP_WAIT_)
            writer_timed(EVENT_WAIT, site->number);
        if (step == PERF_STEP_END_)
            writer_timed(EVENT_END, site->number);
        has_children = step == PERF_STEP_END_;
    }
    return 0;
}

static bool is_held(size_t address)
{
    bool is_found = false;
    writer_pause();
    for (size_t i = 0; i < held_count && !is_found; i++)
        is_found = held[(held_first + i) % HELD_BLOCKS_MAX].address == address;
    writer_resume();
    return is_found;
}

static void hold(struct held_block block)
{
    while (held_count == HELD_BLOCKS_MAX ||
           (held_count && held_bytes + block.bytes > HELD_BYTES_MAX)) {
        const struct held_block oldest = held[held_first];
        held_first = (held_first + 1) % HELD_BLOCKS_MAX;
        held_count--;
        held_bytes -= oldest.bytes;
        writer_untimed(EVENT_RELEASE);
        writer_number(oldest.address);
        free((void *)oldest.address); /* NOLINT(performance-no-int-to-ptr): it was a pointer */
    }
    held[(held_first + held_count++) % HELD_BLOCKS_MAX] = block;
    held_bytes += block.bytes;
}

int perf_runtime_access(PERF_PLACE_, enum perf_step_ step, size_t address, size_t count,
                        size_t size)
{
    if (!writer_claim())
        return 0;
    const struct site *site = begin_step(PERF_THERE_, step);
    writer_timed((enum event_kind)(EVENT_ALLOCATE + (step - PERF_STEP_ALLOCATE_)), site->number);
    writer_number(address);
    writer_number(count);
    writer_number(size);
    if (step == PERF_STEP_FREE_ && !is_held(address))
        hold((struct held_block){address, count * size});
    return step == PERF_STEP_FREE_;
}
