/* SPDX-License-Identifier: MIT */
/*
 * Calls that never reach their exit hook: longjmp, and exceptions under clang. Their frames are
 * found dead by the machine's stack and dropped without a sample, so that no return is paired with
 * the wrong call. Only the hooks' slow paths come here.
 */
#include "collectors/runtime/runtime.h"

#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SCANNED_WORDS = 256, SCANS_MAX = 64, PUSHED_BYTES_MAX = 32, PROLOGUE_BYTES_MAX = 256 };

/* Above these, a return address may carry a signature. */
#define ADDRESS_BITS (((uintptr_t)1 << 48) - 1)

bool unwind_is_on_signal_stack(void)
{
    stack_t current;
    return sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_ONSTACK);
}

/* A size that was stated for the call about to be made moves down with the top. */
static void drop_down_to(struct frame *kept)
{
    for (struct frame *frame = this_thread.top; frame > kept; frame--) {
        frame->node->abandoned++;
        frame->size = frame[1].size;
        frame[1].size = 0;
    }
    this_thread.top = kept;
}

/*
 * A live call's return address stands on the stack between its own frame and its caller's. The
 * kernel does the reading, since the stack of a coroutine may be gone. In doubt, a call is alive.
 */
static bool has_lost_return_address(const struct frame *frame)
{
    const struct frame *caller = frame - 1;
    while (caller->site == frame->site && caller->stack == frame->stack)
        caller--;
    uintptr_t words[SCANNED_WORDS];
    uintptr_t at = frame->stack;
    for (size_t scans = 0; at < caller->stack && scans < SCANS_MAX; scans++) {
        const size_t length =
            caller->stack - at < sizeof(words) ? caller->stack - at : sizeof(words);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only handed to the kernel */
        const struct iovec stack = {(void *)at, length};
        if (process_vm_readv(getpid(), &(struct iovec){words, length}, 1, &stack, 1, 0) !=
            (ssize_t)length)
            return false;
        for (size_t i = 0; i < length / sizeof(*words); i++)
            if (((words[i] ^ frame->site) & ADDRESS_BITS) == 0)
                return false;
        at += length;
    }
    return at == caller->stack && at != frame->stack;
}

/* The same instruction cannot open two calls in one machine frame. */
static struct frame *find_repeated_inline_call(const struct call *call)
{
    for (struct frame *frame = this_thread.top; frame->stack == call->stack; frame--)
        if (frame->function == call->function && frame->node->hook_caller == call->hook_caller)
            return frame;
    return NULL;
}

static bool is_dead(const struct frame *frame, const struct call *call, bool may_scan)
{
    /* A call inlined into this frame, whose stack pointer may have moved a little since. */
    if (frame->site == call->site &&
        call->stack - frame->stack <= (frame->function == call->function ? 0 : PUSHED_BYTES_MAX))
        return false;
    if (frame->stack < call->stack)
        return !unwind_is_on_signal_stack();
    return frame->stack == call->stack || (may_scan && has_lost_return_address(frame));
}

void unwind_before_call(const struct call *call, bool is_new_path)
{
    const struct frame *root = this_thread.recorder->frames;
    while (this_thread.top != root && is_dead(this_thread.top, call, is_new_path))
        drop_down_to(this_thread.top - 1);
    struct frame *repeated = find_repeated_inline_call(call);
    if (repeated)
        drop_down_to(repeated - 1);
}

bool unwind_before_return(const struct call *call)
{
    if (this_thread.too_deep && call->stack < this_thread.top->stack) {
        this_thread.too_deep--;
        return false;
    }
    const struct frame *root = this_thread.recorder->frames;
    for (struct frame *frame = this_thread.top; frame != root; frame--) {
        const bool is_on_other_stack = frame[-1].stack < frame->stack;
        if (frame->function == call->function && frame->site == call->site &&
            (is_on_other_stack ||
             frame_is_returning(frame, call->stack, call->hook_caller == call->site))) {
            drop_down_to(frame);
            frame[1].size = 0;
            this_thread.too_deep = 0;
            return true;
        }
    }
    return false; /* opened before a fork, or already dropped */
}

/* A call that is not inlined reaches its hook straight after its function's prologue. */
static bool is_inlined(const struct frame *frame)
{
    return frame->node->hook_caller - frame->function > PROLOGUE_BYTES_MAX ||
           frame[-1].stack == frame->stack;
}

/* A function that calls setjmp is never inlined, so whatever is inlined into it has been left. */
void unwind_to_stack(uintptr_t stack)
{
    struct frame *kept = this_thread.top;
    while (kept->stack < stack || (kept->stack == stack && is_inlined(kept)))
        kept--;
    if (stack > (uintptr_t)__builtin_dwarf_cfa())
        drop_down_to(kept);
}

/* These calls end now, so the tree gets their time; but none is a sample of a whole call. */
void unwind_all(bool is_stack_intact)
{
    const struct frame *root = this_thread.recorder->frames;
    if (is_stack_intact)
        unwind_before_call(&(struct call){.stack = (uintptr_t)__builtin_dwarf_cfa()}, true);
    if (process_ticks() >= this_thread.next_check)
        waits_check(process_ticks());
    const uint64_t now = process_ticks();
    for (struct frame *frame = this_thread.top; frame != root; frame--) {
        if (frame->start) {
            frame->node->total += (int64_t)((now - frame->start) << RUNTIME_TICK_SHIFT) -
                                  (this_thread.debt - frame->debt);
            frame->node->timed++;
        }
        frame->size = frame[1].size = 0;
    }
    this_thread.top = this_thread.recorder->frames;
}
