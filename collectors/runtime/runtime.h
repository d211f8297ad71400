/* SPDX-License-Identifier: MIT */
/*
 * The runtime: the hooks of -finstrument-functions, inside the user's program, on libc alone.
 *
 * Each thread keeps a shadow stack, a tree of call paths and reservoirs of samples. A call on a
 * known path takes no lock, no allocation and no system call. Whatever the hooks cost is added to
 * the thread's `debt`, and a call's time is its ticks less the debt run up meanwhile, which takes
 * out nested hooks too. The rare slow paths time themselves into the debt, and keep errno.
 * Waits for a core go there too.
 */
#ifndef PERF_RUNTIME_RUNTIME_H
#define PERF_RUNTIME_RUNTIME_H

#include <stdatomic.h>

#include "collectors/runtime/counts/clock.h"
#include "collectors/runtime/layout.h"

/* Only a program that was built for the clock of instructions has these. */
#pragma weak perf_counts_clock
#pragma weak perf_counts_claim_clock

#define EXPORTED __attribute__((visibility("default")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#pragma GCC visibility push(hidden)

enum {
    FRAMES_MAX = 1 << 21,
    EDGE_SLOTS = 1 << 12,
    ADDRESS_SLOTS = 1 << 17,
    STRATUM_DISCARDED = RUNTIME_STRATUM_UNSIZED + 1,
    STRATA,
    NOT_SELECTED = -1,
};

/* One open call. The frame above the top remembers the latest callee, to spare a look-up. */
struct frame {
    _Alignas(64) uintptr_t function;
    struct runtime_node *node;
    uintptr_t stack; /* where the machine's stack stood */
    uintptr_t site;  /* the return address; an inlined call has its host's */
    uint64_t start;  /* 0 for a call that is only counted */
    int64_t debt;
    uint64_t size; /* plus one, so that 0 is none; set above the top for a call about to be made */
};

/* A cache of the tree's edges. */
struct edge {
    _Alignas(32) uintptr_t function;
    const struct runtime_node *parent;
    struct runtime_node *child;
};

struct function_state {
    struct runtime_reservoir *strata[STRATA];
    const char *own_name;          /* a __func__ that is known to be this function's */
    struct runtime_node *overflow; /* counts its calls once the tree is full */
};

/* A thread's tables. When the thread ends, the next new one takes them over. */
struct recorder {
    struct edge edges[EDGE_SLOTS];
    struct runtime_arena *arena;
    struct frame *frames; /* the first is the root, and stays */
    struct function_state *functions;
    struct runtime_reservoir *discarded;
    uint64_t random;
    atomic_bool is_taken;
    struct recorder *next;
};

/* Values of `busy` besides 0 and a stack address. */
enum { THREAD_NEW = 1, THREAD_OFF = 2 };

/* What the kernel had counted for a thread at some moment. */
struct core_use {
    uint64_t ticks; /* 0 before the first reading */
    int64_t cpu_ns;
    long sleeps, preemptions;
};

struct thread {
    /* Where the stack stood in the hook that is running, so that signal handlers keep out. */
    volatile uintptr_t busy;
    struct frame *top, *last;
    int64_t debt;
    struct recorder *recorder;
    size_t too_deep;     /* open calls beyond the last frame */
    uint64_t next_check; /* from this tick on, a timed hook calls waits_check */
    struct core_use core_use;
};

struct process {
    const struct runtime_plan *plan; /* NULL when we do not run under perf */
    const struct runtime_function *functions;
    struct runtime_costs costs;
    bool uses_tsc, counts_instructions;
    uint64_t check_period; /* in ticks */
};

extern _Thread_local struct thread this_thread __attribute__((tls_model("initial-exec")));
extern struct process this_process;
/* Function addresses seen so far. An unselected one stands as it is, for the hooks to compare. */
extern _Atomic uintptr_t known_addresses[ADDRESS_SLOTS];

/* It is never 0, which as the start of a call means that it is not timed. */
static inline uint64_t process_ticks(void)
{
    return this_process.counts_instructions ? perf_counts_clock() + 1
                                            : runtime_ticks(this_process.uses_tsc);
}

static inline size_t address_slot(uintptr_t function)
{
    return function >> 4 & (ADDRESS_SLOTS - 1);
}

static inline struct edge *edge_slot(struct recorder *recorder, const struct runtime_node *parent,
                                     uintptr_t function)
{
    return &recorder->edges[((function >> 4) + ((uintptr_t)parent >> 3) * 37) & (EDGE_SLOTS - 1)];
}

/* What a hook knows of the call. */
struct call {
    uintptr_t function, site;
    uintptr_t stack;       /* the caller's stack pointer */
    uintptr_t hook_caller; /* the hook's own return address */
};

/* plan.c */
void plan_load(void);
const char *plan_folder(void);

/* selection.c: these give the function's number in the plan, or NOT_SELECTED. */
bool selection_recall(int32_t *number, uintptr_t function);
int32_t selection_resolve(uintptr_t function);
void selection_remember(uintptr_t function, int32_t number);
void selection_forget_all(void);

/* recorder.c */
/* Zeroed memory, or NULL. Only the pages that are touched take room. */
void *runtime_reserve(size_t bytes);
void thread_attach(struct recorder *recorder);
struct recorder *recorder_create(bool is_shared);

/* thread.c */
bool thread_start(void);
void recorders_forget_edges(void);

/* tree.c */
struct runtime_node *tree_find_child(const struct runtime_node *caller, uint32_t function);
struct runtime_node *tree_add_child(const struct runtime_node *caller, uint32_t function,
                                    uintptr_t hook_caller);

void tree_count_stray(uint32_t function);

/* unwind.c */
bool unwind_is_on_signal_stack(void);
void unwind_before_call(const struct call *call, bool is_new_path);
bool unwind_before_return(const struct call *call);
void unwind_to_stack(uintptr_t stack);
void unwind_all(bool is_stack_intact);

/* sampling.c */
void sampling_keep(const struct frame *frame, size_t stratum, int64_t elapsed);
void sampling_stop_throttling(struct runtime_node *node);

/* waits.c */
/* Takes the wait since the last check out of the open calls. Returns its own cost, a debt. */
int64_t waits_check(uint64_t now);
/* Adds the time since `begin` to the debt. */
void waits_excuse_slow_path(uint64_t begin);

/* calibration.c */
void calibration_run(void);

#pragma GCC visibility pop

/*
 * Whether the returning call can be `frame`, and not a shallower call of the same function. A
 * compiler may jump to the exit hook after it has given up the frame.
 */
static inline bool frame_is_returning(const struct frame *frame, uintptr_t stack, bool is_tail_call)
{
    return stack <= frame->stack || stack - is_tail_call < frame[-1].stack;
}

/* NOLINTBEGIN(*reserved-identifier*,cert-dcl*): the compiler chose these names */
EXPORTED void __cyg_profile_func_enter(void *function, void *site);
EXPORTED void __cyg_profile_func_exit(void *function, void *site);
/* NOLINTEND(*reserved-identifier*,cert-dcl*) */

#endif
