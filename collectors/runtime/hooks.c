/* SPDX-License-Identifier: MIT */
/* The two hooks. Every instruction on their fast paths counts: see tests/bench/calls.bench. */
#include "collectors/runtime/runtime.h"

#include <errno.h>

#define INLINE static inline __attribute__((always_inline))
#define SLOW_PATH static __attribute__((noinline))
/* Keeps the compiler from moving our stores out of the stretch that `busy` guards. */
#define FENCE() atomic_signal_fence(memory_order_seq_cst)

_Thread_local struct thread this_thread
    __attribute__((tls_model("initial-exec"))) = {.busy = THREAD_NEW};
struct process this_process;

INLINE bool is_known_unselected(uintptr_t function)
{
    return atomic_load_explicit(&known_addresses[address_slot(function)], memory_order_relaxed) ==
           function;
}

INLINE void leave_hook(void)
{
    FENCE();
    this_thread.busy = 0;
}

/* The clock is read last, so that as little as possible of the hook lies inside the call. */
INLINE void open_call(struct frame *frame, struct runtime_node *node, struct call call,
                      bool uses_tsc)
{
    frame->function = call.function;
    frame->node = node;
    frame->stack = call.stack;
    frame->site = call.site;
    this_thread.top = frame;
    if (++node->calls < node->next_timed) {
        frame->start = 0;
    } else {
        node->next_timed += node->every;
        frame->debt = this_thread.debt;
        frame->start = runtime_ticks(uses_tsc);
    }
    leave_hook();
}

SLOW_PATH void keep_and_close(struct frame *frame, size_t stratum, int64_t elapsed)
{
    sampling_keep(frame, stratum, elapsed);
    frame->size = 0;
    this_thread.debt += this_process.costs.timed;
    leave_hook();
}

INLINE void close_call(struct frame *frame, bool uses_tsc)
{
    if (!frame->start) {
        this_thread.top = frame - 1;
        this_thread.debt += this_process.costs.counted;
    } else {
        const uint64_t ticks = runtime_ticks(uses_tsc) - frame->start;
        const int64_t elapsed = (int64_t)(ticks << RUNTIME_TICK_SHIFT) -
                                (this_thread.debt - frame->debt) - this_process.costs.inner;
        struct runtime_node *node = frame->node;
        this_thread.top = frame - 1;
        node->total += elapsed;
        node->timed++;
        const size_t stratum =
            frame->size ? 63 ^ (size_t)__builtin_clzll(frame->size) : node->unsized_stratum;
        struct runtime_reservoir *reservoir = node->strata[stratum];
        if (UNLIKELY(!reservoir || reservoir->seen + 1 >= reservoir->next_kept ||
                     elapsed > reservoir->worst.elapsed)) {
            keep_and_close(frame, stratum, elapsed);
            return;
        }
        reservoir->seen++;
        reservoir->seen_total += elapsed;
        this_thread.debt += this_process.costs.timed;
    }
    frame->size = 0;
    leave_hook();
}

/*
 * Whether a hook may work. It may not inside a signal handler that interrupted another hook,
 * unless the stack shows that the handler has jumped out and that hook will never go on.
 */
static bool can_enter(uintptr_t stack)
{
    const uintptr_t busy = this_thread.busy;
    if (busy <= THREAD_OFF)
        return busy != THREAD_OFF;
    return this_thread.recorder && stack >= busy && !unwind_is_on_signal_stack();
}

static struct runtime_node *find_node(const struct call *call, uint32_t number)
{
    unwind_before_call(call, false);
    struct runtime_node *node = tree_find_child(this_thread.top->node, number);
    if (!node) {
        unwind_before_call(call, true);
        node = tree_find_child(this_thread.top->node, number);
    }
    if (!node)
        node = tree_add_child(this_thread.top->node, number, call->hook_caller);
    *edge_slot(this_thread.recorder, this_thread.top->node, call->function) =
        (struct edge){call->function, this_thread.top->node, node};
    return node;
}

/* Returns NULL, with `busy` as it should stay, if the call is not to be recorded. */
static struct runtime_node *prepare_call(const struct call *call)
{
    const bool is_new = this_thread.busy == THREAD_NEW;
    this_thread.busy = call->stack;
    FENCE();
    const uint64_t begin = is_new ? 0 : runtime_ticks(this_process.uses_tsc);
    const int32_t number = selection_resolve(call->function);
    struct runtime_node *node = NULL;
    if (number != NOT_SELECTED && is_new && !thread_start()) {
        this_thread.busy = THREAD_OFF;
        return NULL;
    }
    if (number != NOT_SELECTED && this_thread.top == this_thread.last) {
        this_thread.too_deep++;
        this_thread.recorder->arena->lost_calls++;
    } else if (number != NOT_SELECTED) {
        node = find_node(call, (uint32_t)number);
    }
    if (begin)
        this_thread.debt +=
            (int64_t)((runtime_ticks(this_process.uses_tsc) - begin) << RUNTIME_TICK_SHIFT) +
            this_process.costs.inner;
    this_thread.busy = node ? call->stack : this_thread.recorder ? 0 : THREAD_NEW;
    return node;
}

SLOW_PATH void enter_slowly(uintptr_t function, uintptr_t site, uintptr_t stack,
                            uintptr_t hook_caller)
{
    int32_t number = NOT_SELECTED;
    if (selection_recall(&number, function) && number == NOT_SELECTED) {
        this_thread.debt += this_process.costs.unselected;
        return;
    }
    const int saved_errno = errno;
    const struct call call = {function, site, stack, hook_caller};
    struct runtime_node *node = NULL;
    if (can_enter(stack))
        node = prepare_call(&call);
    else if (number != NOT_SELECTED && this_thread.recorder)
        this_thread.recorder->arena->lost_calls++;
    errno = saved_errno;
    if (node)
        open_call(this_thread.top + 1, node, call, this_process.uses_tsc);
}

SLOW_PATH void exit_slowly(uintptr_t function, uintptr_t site, uintptr_t stack,
                           uintptr_t hook_caller)
{
    int32_t number = NOT_SELECTED;
    if (this_thread.busy || (selection_recall(&number, function) && number == NOT_SELECTED))
        return;
    this_thread.busy = stack;
    FENCE();
    if (unwind_before_return(&(struct call){function, site, stack, hook_caller}))
        close_call(this_thread.top, this_process.uses_tsc);
    else
        leave_hook();
}

INLINE void enter(struct call call, bool uses_tsc)
{
    if (LIKELY(!this_thread.busy)) {
        this_thread.busy = call.stack;
        FENCE();
        struct frame *top = this_thread.top;
        const struct edge *edge = edge_slot(this_thread.recorder, top->node, call.function);
        if (LIKELY(edge->function == call.function && edge->parent == top->node &&
                   call.stack <= top->stack && top != this_thread.last)) {
            open_call(top + 1, edge->child, call, uses_tsc);
            return;
        }
        leave_hook();
    }
    enter_slowly(call.function, call.site, call.stack, call.hook_caller);
}

INLINE void leave(struct call call, bool uses_tsc)
{
    if (LIKELY(!this_thread.busy)) {
        this_thread.busy = call.stack;
        FENCE();
        struct frame *top = this_thread.top;
        if (LIKELY(top->function == call.function && top != this_thread.last &&
                   frame_is_returning(top, call.stack, call.hook_caller == call.site))) {
            close_call(top, uses_tsc);
            return;
        }
        leave_hook();
    }
    exit_slowly(call.function, call.site, call.stack, call.hook_caller);
}

/* Apart, because calling clock_gettime would make the TSC's paths save registers too. */
SLOW_PATH void enter_portably(uintptr_t function, uintptr_t site, uintptr_t stack,
                              uintptr_t hook_caller)
{
    enter((struct call){function, site, stack, hook_caller}, false);
}

SLOW_PATH void leave_portably(uintptr_t function, uintptr_t site, uintptr_t stack,
                              uintptr_t hook_caller)
{
    leave((struct call){function, site, stack, hook_caller}, false);
}

#define CALLER_STACK() ((uintptr_t)__builtin_dwarf_cfa())
#define HOOK_CALLER() ((uintptr_t)__builtin_return_address(0))

/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*): the compiler chose these names */
__attribute__((aligned(64))) void __cyg_profile_func_enter(void *function, void *site)
{
    if (LIKELY(is_known_unselected((uintptr_t)function)))
        this_thread.debt += this_process.costs.unselected;
    else if (LIKELY(this_process.uses_tsc))
        enter((struct call){(uintptr_t)function, (uintptr_t)site, CALLER_STACK(), HOOK_CALLER()},
              true);
    else
        enter_portably((uintptr_t)function, (uintptr_t)site, CALLER_STACK(), HOOK_CALLER());
}

__attribute__((aligned(64))) void __cyg_profile_func_exit(void *function, void *site)
{
    if (LIKELY(is_known_unselected((uintptr_t)function)))
        return;
    if (LIKELY(this_process.uses_tsc))
        leave((struct call){(uintptr_t)function, (uintptr_t)site, CALLER_STACK(), HOOK_CALLER()},
              true);
    else
        leave_portably((uintptr_t)function, (uintptr_t)site, CALLER_STACK(), HOOK_CALLER());
}
/* NOLINTEND(*reserved-identifier*,cert-dcl*) */
