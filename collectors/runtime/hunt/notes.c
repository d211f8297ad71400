/* SPDX-License-Identifier: MIT */
/* What a run leaves for the hunt besides its counts: the depth of its stack, and where it crashed.
 */
#include <link.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unwind.h>

#include "collectors/runtime/hunt/protocol.h"
#include "collectors/runtime/loaded.h"

enum { PAGE_BYTES = 4096, STEP_PAGES = 8, STEP_BYTES = STEP_PAGES * PAGE_BYTES };

static struct hunt_notes *notes;
static char *stack_top;

static int place_frame(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct hunt_frame *frame = context;
    struct stat status;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD ||
            frame->address - info->dlpi_addr - segment->p_vaddr >= segment->p_memsz ||
            stat(*loaded_name(info) ? info->dlpi_name : "/proc/self/exe", &status) < 0)
            continue;
        *frame = (struct hunt_frame){(uint64_t)status.st_dev << 48 ^ status.st_ino,
                                     frame->address - info->dlpi_addr};
        return 1;
    }
    return 0;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *unused)
{
    (void)unused;
    int is_exact = 0;
    const uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    struct hunt_frame frame = {0, address - !is_exact};
    uint32_t count = notes->frame_count;
    if (count >= HUNT_FRAMES_MAX && !notes->sample_ns)
        return _URC_END_OF_STACK;
    /* A sample looks for the project's own code, which may lie far out, and so drops the middle. */
    if (count >= HUNT_FRAMES_MAX) {
        struct hunt_frame *middle = notes->frames + HUNT_FRAMES_MAX / 2;
        memmove(middle - 1, middle, HUNT_FRAMES_MAX / 2 * sizeof(*middle));
        count = HUNT_FRAMES_MAX - 1;
    }
    dl_iterate_phdr(place_frame, &frame);
    notes->frames[count] = frame;
    notes->frame_count = count + 1;
    return _URC_NO_REASON;
}

static void note_crash(int signal_number, siginfo_t *info, void *context)
{
    (void)info;
    const uintptr_t depth =
        (uintptr_t)stack_top - (uintptr_t)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
    notes->signal = signal_number;
    /* The arguments and the environment take some of the stack, and one frame may be large. */
    if (signal_number == SIGSEGV && depth > HUNT_STACK_BYTES / 8 * 7 &&
        depth < HUNT_STACK_BYTES * 8)
        notes->stack_bytes = HUNT_STACK_BYTES;
    _Unwind_Backtrace(add_frame, NULL);
    raise(signal_number);
}

/* The kernel maps the stack as far as it has grown, and fills the pages that were used. */
__attribute__((destructor)) static void note_depth(void)
{
    unsigned char is_used[STEP_PAGES];
    uint32_t deepest = 0;
    for (uint32_t depth = STEP_BYTES;
         notes && depth < HUNT_STACK_BYTES && mincore(stack_top - depth, STEP_BYTES, is_used) == 0;
         depth += STEP_BYTES)
        for (uint32_t page = STEP_PAGES; page--;)
            deepest = is_used[page] & 1 ? depth - page * PAGE_BYTES : deepest;
    if (notes && deepest > notes->stack_bytes)
        notes->stack_bytes = deepest;
}

void hunt_plan_sample(void)
{
    const int64_t us = notes->sample_ns / 1000;
    if (us)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {us / 1000000, us % 1000000}},
                  NULL);
}

void hunt_start_notes(struct hunt_notes *shared)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGVTALRM};
    static char spare_stack[1 << 16];
    const struct sigaction action = {.sa_sigaction = note_crash,
                                     .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    notes = shared;
    stack_top = __builtin_frame_address(0);
    stack_top -= (uintptr_t)stack_top % PAGE_BYTES;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof(spare_stack)}, NULL);
    for (size_t i = 0; i < sizeof(crashes) / sizeof(*crashes); i++)
        sigaction(crashes[i], &action, NULL);
}
