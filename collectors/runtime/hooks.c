/* SPDX-License-Identifier: MIT */
/* The two hooks. Every instruction on their fast paths counts: see tests/bench/calls.bench. */
#include "collectors/runtime/runtime.h"

#include <errno.h>
#include <signal.h>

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

SLOW_PATH void check_and_start(struct frame *frame)
{
    waits_check(frame->start);
    frame->debt = this_thread.debt;
    frame->start = process_ticks();
    leave_hook();
}

INLINE void start_timed_call(struct frame *frame, uint64_t now)
{
    frame->start = now;
    if (UNLIKELY(now >= this_thread.next_check))
        check_and_start(frame);
    else
        leave_hook();
}

/* The clock's branches are apart, because calling clock_gettime makes a function save registers. */
SLOW_PATH void start_portably(struct frame *frame)
{
    start_timed_call(frame, process_ticks());
}

/* The clock is read last, so that as little as possible of the hook lies inside the call. */
INLINE void open_call(struct frame *frame, uintptr_t site)
{
    struct runtime_node *node = frame->node;
    frame->site = site;
    this_thread.top = frame;
    if (++node->calls < node->next_timed) {
        frame->start = 0;
        leave_hook();
        return;
    }
    node->next_timed += node->every;
    frame->debt = this_thread.debt;
    if (UNLIKELY(!this_process.uses_tsc)) {
        start_portably(frame);
        return;
    }
    start_timed_call(frame, runtime_ticks(true));
}

INLINE void open_other_call(struct frame *frame, struct runtime_node *node, struct call call)
{
    frame->function = call.function;
    frame->node = node;
    frame->stack = call.stack;
    frame[1].function = 0;
    open_call(frame, call.site);
}

SLOW_PATH void keep_and_close(struct frame *frame, size_t stratum, int64_t elapsed)
{
    sampling_keep(frame, stratum, elapsed);
    frame->size = 0;
    this_thread.debt += this_process.costs.timed;
    leave_hook();
}

INLINE void record_timed_call(struct frame *frame, uint64_t now)
{
    const int64_t elapsed = (int64_t)((now - frame->start) << RUNTIME_TICK_SHIFT) -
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
    frame->size = 0;
    leave_hook();
}

SLOW_PATH void check_and_close(struct frame *frame, uint64_t now)
{
    const int64_t cost = waits_check(now);
    frame->debt += cost; /* the check came after the call's end */
    if (now - frame->start >= this_process.check_period)
        sampling_stop_throttling(frame->node);
    record_timed_call(frame, now);
}

INLINE void close_timed_call(struct frame *frame, uint64_t now)
{
    if (UNLIKELY(now >= this_thread.next_check))
        check_and_close(frame, now);
    else
        record_timed_call(frame, now);
}

SLOW_PATH void close_portably(struct frame *frame)
{
    close_timed_call(frame, process_ticks());
}

/* `frame` is the top. A counted call needs no guard: a signal handler leaves the top as it was. */
INLINE void close_call(struct frame *frame, uintptr_t stack)
{
    if (!frame->start) {
        frame->size = 0;
        this_thread.debt += this_process.costs.counted;
        FENCE();
        this_thread.top = frame - 1;
        return;
    }
    this_thread.busy = stack;
    FENCE();
    if (LIKELY(this_process.uses_tsc))
        close_timed_call(frame, runtime_ticks(true));
    else
        close_portably(frame);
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
    const uint64_t begin = is_new ? 0 : process_ticks();
    const int32_t number = selection_resolve(call->function);
    struct runtime_node *node = NULL;
    if (number != NOT_SELECTED && is_new && !thread_start()) {
        this_thread.busy = THREAD_OFF;
        return NULL;
    }
    if (number != NOT_SELECTED && this_thread.top == this_thread.last) {
        this_thread.too_deep++;
        tree_count_stray((uint32_t)number);
    } else if (number != NOT_SELECTED) {
        node = find_node(call, (uint32_t)number);
    }
    if (begin)
        waits_excuse_slow_path(begin);
    this_thread.busy = node ? call->stack : this_thread.recorder ? 0 : THREAD_NEW;
    return node;
}

/* Until the thread has its tables, a signal handler's calls could not even be counted. */
static struct runtime_node *prepare_first_call(const struct call *call)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    struct runtime_node *node = prepare_call(call);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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
        node = this_thread.busy == THREAD_NEW ? prepare_first_call(&call) : prepare_call(&call);
    else if (this_thread.recorder && (number = selection_resolve(function)) != NOT_SELECTED)
        tree_count_stray((uint32_t)number);
    errno = saved_errno;
    if (node)
        open_other_call(this_thread.top + 1, node, call);
}

SLOW_PATH void exit_slowly(uintptr_t function, uintptr_t site, uintptr_t stack,
                           uintptr_t hook_caller)
{
    int32_t number = NOT_SELECTED;
    if (this_thread.busy || (selection_recall(&number, function) && number == NOT_SELECTED))
        return;
    this_thread.busy = stack;
    FENCE();
    const bool is_found = unwind_before_return(&(struct call){function, site, stack, hook_caller});
    leave_hook();
    if (is_found)
        close_call(this_thread.top, stack);
}

SLOW_PATH void enter_by_edge(uintptr_t function, uintptr_t site, uintptr_t stack,
                             uintptr_t hook_caller)
{
    if (LIKELY(!this_thread.busy)) {
        this_thread.busy = stack;
        FENCE();
        struct frame *top = this_thread.top;
        const struct edge *edge = edge_slot(this_thread.recorder, top->node, function);
        if (LIKELY(edge->function == function && edge->parent == top->node && stack <= top->stack &&
                   top != this_thread.last)) {
            open_other_call(top + 1, edge->child,
                            (struct call){function, site, stack, hook_caller});
            return;
        }
        leave_hook();
    }
    enter_slowly(function, site, stack, hook_caller);
}

#define CALLER_STACK() ((uintptr_t)__builtin_dwarf_cfa())
#define HOOK_CALLER() ((uintptr_t)__builtin_return_address(0))

/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*): the compiler chose these names */
__attribute__((aligned(64))) void __cyg_profile_func_enter(void *function, void *site)
{
    const uintptr_t stack = CALLER_STACK();
    if (LIKELY(!this_thread.busy)) {
        struct frame *frame = this_thread.top + 1;
        if (frame->function == (uintptr_t)function) {
            this_thread.busy = stack;
            FENCE();
            /* A signal handler may have used the frame before the guard was up. */
            if (LIKELY(frame->function == (uintptr_t)function && frame->stack == stack)) {
                open_call(frame, (uintptr_t)site);
                return;
            }
            leave_hook();
        }
    }
    if (LIKELY(is_known_unselected((uintptr_t)function)))
        this_thread.debt += this_process.costs.unselected;
    else
        enter_by_edge((uintptr_t)function, (uintptr_t)site, stack, HOOK_CALLER());
}

__attribute__((aligned(64))) void __cyg_profile_func_exit(void *function, void *site)
{
    const uintptr_t stack = CALLER_STACK();
    struct frame *top = this_thread.top;
    if (!this_thread.busy && top->function == (uintptr_t)function &&
        LIKELY(!this_thread.too_deep) &&
        LIKELY(frame_is_returning(top, stack, HOOK_CALLER() == (uintptr_t)site)))
        close_call(top, stack);
    else if (UNLIKELY(!is_known_unselected((uintptr_t)function)))
        exit_slowly((uintptr_t)function, (uintptr_t)site, stack, HOOK_CALLER());
}
/* NOLINTEND(*reserved-identifier*,cert-dcl*) */
