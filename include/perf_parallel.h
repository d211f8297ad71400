/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Recursive-parallel C: procedures that start one another, and wait.
 *
 *     struct Range { const long *items; size_t count; long sum; };
 *
 *     parallel(Sum, Range)
 *     {
 *         if (PChoice(P_(count) <= 1)) {
 *             P_(sum) = P_(count) ? P_(items)[0] : 0;
 *             return;
 *         }
 *         struct Range left = {P_(items), P_(count) / 2, 0};
 *         struct Range right = {P_(items) + left.count, P_(count) - left.count, 0};
 *         PCallInPlace(Sum, &left);
 *         PCallInPlace(Sum, &right);
 *         Wait();
 *         P_(sum) = left.sum + right.sum;
 *     }
 *
 * There is nothing to link. A plain build runs in sequence, and one with -fopenmp in parallel.
 * Under perf's parallel collector either runs in sequence, and its trace graph is recorded.
 * Every argument is evaluated exactly once. It needs C99 with `__typeof__`, or C++11.
 *
 * With -fopenmp, what is started outside a procedure begins only at the next Wait(), or at exit. So
 * a thread of your own must call Wait() before it ends.
 */
#ifndef PERF_PARALLEL_H
#define PERF_PARALLEL_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/**
 * Defines the procedure `void Name(struct Params *)`; its body follows, and `static` may go before.
 * Other files declare it by that prototype.
 *
 * Its end waits as Wait() does, but its local variables are gone by then: call Wait() yourself if
 * what it started uses them. Called like a function, it is part of the caller's activation.
 */
#define parallel(Name, Params)                                                            \
    void Name(struct Params *perf_block_);                                                \
    static void Name##_perf_body_(struct Params *perf_block_);                            \
    void Name(struct Params *perf_block_)                                                 \
    {                                                                                     \
        const int perf_began_ = perf_parallel_step_(PERF_HERE_, PERF_STEP_ENTER_, 0);     \
        Name##_perf_body_(perf_block_);                                                   \
        perf_parallel_wait_(PERF_HERE_, perf_began_ ? PERF_STEP_END_ : PERF_STEP_LEAVE_); \
    }                                                                                     \
    static void Name##_perf_body_(struct Params *perf_block_ PERF_UNUSED_)

/** A field of this activation's parameter block. It may be assigned to. */
#define P_(field) (perf_block_->field)

/**
 * `PCall(Name, &block)` starts an activation on a copy of the block, and goes on. What the block
 * points to is not copied.
 */
#define PCall(Name, ...)                                            \
    do {                                                            \
        PERF_VALUE_OF_(*(__VA_ARGS__)) perf_copy_ = *(__VA_ARGS__); \
        PERF_START_(Name, &perf_copy_, sizeof(perf_copy_))          \
    } while (0)

/**
 * `PCallInPlace(Name, &block)` starts an activation on the block itself, so that results come back
 * in it. Keep the block alive, and leave it alone, until Wait() returns.
 */
#define PCallInPlace(Name, ...)                                     \
    do {                                                            \
        PERF_VALUE_OF_(*(__VA_ARGS__)) *perf_copy_ = (__VA_ARGS__); \
        PERF_START_(Name, perf_copy_, 0)                            \
    } while (0)

/** Waits for all that this activation has started. */
#define Wait() perf_parallel_wait_(PERF_HERE_, PERF_STEP_WAIT_)

/** Marks a choice, and yields its truth: `if (PChoice(count < min))`. */
#define PChoice(...) perf_parallel_choose_(PERF_HERE_, (__VA_ARGS__) ? 1 : 0)

/** Marks a choice among several, and yields that int: `switch (PBranch(kind))`. */
#define PBranch(...) perf_parallel_choose_(PERF_HERE_, (__VA_ARGS__))

/** Shared memory for @p count elements of @p size bytes, zeroed; NULL if there is no room. */
#define PAlloc(count, size) perf_parallel_allocate_(PERF_HERE_, count, size)

/** Frees what PAlloc gave for this @p count and @p size. NULL is ignored. */
#define PFree(shared, count, size) perf_parallel_free_(PERF_HERE_, shared, count, size)

/** Copies @p count elements of @p size bytes from @p shared, which may point into a block. */
#define PRead(to, shared, count, size) \
    perf_parallel_copy_(PERF_HERE_, PERF_STEP_READ_, to, shared, count, size)

/** Copies @p count elements of @p size bytes to @p shared, which may point into a block. */
#define PWrite(shared, from, count, size) \
    perf_parallel_copy_(PERF_HERE_, PERF_STEP_WRITE_, shared, from, count, size)

/** @cond */

/* Built programs hold these numbers, so new ones go last. */
enum perf_step_ {
    PERF_STEP_CALL_,
    PERF_STEP_ENTER_, /* answers whether an activation began, and not a plain call */
    PERF_STEP_LEAVE_,
    PERF_STEP_END_,
    PERF_STEP_WAIT_,
    PERF_STEP_CHOICE_,
    PERF_STEP_ALLOCATE_,
    PERF_STEP_FREE_, /* answers whether the runtime takes over the freeing */
    PERF_STEP_READ_,
    PERF_STEP_WRITE_
};

#define PERF_HERE_ __func__, __FILE__, __LINE__
#define PERF_PLACE_ const char *perf_function_, const char *perf_file_, int perf_line_
#define PERF_THERE_ perf_function_, perf_file_, perf_line_

#ifdef __GNUC__
#define PERF_UNUSED_ __attribute__((__unused__))
#define PERF_INLINE_ static __inline__ __attribute__((__no_instrument_function__))
#else
#define PERF_UNUSED_
#define PERF_INLINE_ static inline
#endif

#ifdef __cplusplus
template <typename Block> Block perf_parallel_value_(const Block &);
#define PERF_VALUE_OF_(...) decltype(perf_parallel_value_(__VA_ARGS__))
#define PERF_CAST_(type, value) reinterpret_cast<type>(value)
#define PERF_FROM_VOID_(type, value) static_cast<type>(value)
#define PERF_NULL_ nullptr
extern "C" {
#else
/* The comma drops a const. */
#define PERF_VALUE_OF_(...) __typeof__((void)0, __VA_ARGS__)
#define PERF_CAST_(type, value) ((type)(value))
#define PERF_FROM_VOID_(type, value) ((type)(value))
#define PERF_NULL_ NULL
#endif

#if defined(PERF_RUNTIME_DEFINES_STEPS)
#define PERF_HOOK_ __attribute__((__visibility__("default")))
#elif defined(__GNUC__) && defined(__ELF__)
#define PERF_HOOK_ __attribute__((__weak__, __visibility__("default")))
#endif

/* Both answer 0 unless their step says otherwise. */
typedef int perf_step_hook_(PERF_PLACE_, enum perf_step_ perf_step, int perf_branch);
typedef int perf_access_hook_(PERF_PLACE_, enum perf_step_ perf_step, size_t perf_address,
                              size_t perf_count, size_t perf_size);
#ifdef PERF_HOOK_
PERF_HOOK_ perf_step_hook_ perf_runtime_step;
PERF_HOOK_ perf_access_hook_ perf_runtime_access;
#endif

#if !defined(PERF_HOOK_)
#define PERF_FIND_(hook, name) hook = PERF_NULL_
#elif defined(__x86_64__) && defined(__LP64__) && !defined(__PIC__)
/* Here the compiler would let the linker settle a weak symbol, and no library could provide it. */
#define PERF_FIND_(hook, name)                                                                \
    __asm__(".weak " #name "\n\t{movq " #name "@GOTPCREL(%%rip), %0|mov %0, QWORD PTR " #name \
            "@GOTPCREL[rip]}"                                                                 \
            : "=r"(hook))
#else
#define PERF_FIND_(hook, name) hook = name
#endif

PERF_INLINE_ perf_step_hook_ *perf_parallel_step_hook_(void)
{
    perf_step_hook_ *perf_hook;
    PERF_FIND_(perf_hook, perf_runtime_step);
    return perf_hook;
}

#define PERF_IS_RECORDED_ (perf_parallel_step_hook_() != PERF_NULL_)

PERF_INLINE_ int perf_parallel_step_(PERF_PLACE_, enum perf_step_ perf_step, int perf_branch)
{
    perf_step_hook_ *perf_hook = perf_parallel_step_hook_();
    return perf_hook ? perf_hook(PERF_THERE_, perf_step, perf_branch) : 0;
}

PERF_INLINE_ int perf_parallel_access_(PERF_PLACE_, enum perf_step_ perf_step, size_t perf_address,
                                       size_t perf_count, size_t perf_size)
{
    perf_access_hook_ *perf_hook;
    PERF_FIND_(perf_hook, perf_runtime_access);
    return perf_hook ? perf_hook(PERF_THERE_, perf_step, perf_address, perf_count, perf_size) : 0;
}

#ifdef _OPENMP

/*
 * Tasks need a team, and a team lasts for one block of code, which a macro cannot put around its
 * caller. So what is started outside a team is put off, and the next wait makes a team for it.
 */
struct perf_call_ {
    struct perf_call_ *next;
    void (*procedure)(void *);
    void *block;
};

struct perf_calls_ {
    struct perf_call_ *first, *last;
};

/* Weak, so that all of a program's files share them. */
extern __thread struct perf_calls_ perf_parallel_calls_;
extern int perf_parallel_waits_at_exit_;
__attribute__((__weak__)) __thread struct perf_calls_ perf_parallel_calls_;
__attribute__((__weak__)) int perf_parallel_waits_at_exit_;

#ifdef __clang__
__attribute__((__no_sanitize__("function")))
#endif
PERF_INLINE_ void
perf_parallel_run_(struct perf_call_ *perf_call)
{
    perf_call->procedure(perf_call->block);
    free(perf_call);
}

PERF_INLINE_ void perf_parallel_run_all_(void)
{
    struct perf_call_ *perf_next = perf_parallel_calls_.first;
    if (!perf_next)
        return;
    perf_parallel_calls_.first = PERF_NULL_;
#pragma omp parallel firstprivate(perf_next)
#pragma omp single nowait
    while (perf_next) {
        struct perf_call_ *perf_call = perf_next;
        perf_next = perf_call->next;
#pragma omp task firstprivate(perf_call)
        perf_parallel_run_(perf_call);
    }
}

/* Copies `perf_size` bytes of the block, if any. Yields 0 when there is no room. */
PERF_INLINE_ int perf_parallel_put_off_(void (*perf_procedure)(void), void *perf_block,
                                        size_t perf_size)
{
    /* A type's alignment divides its size. */
    const size_t perf_alignment = perf_size & (~perf_size + 1);
    struct perf_call_ *perf_call = PERF_FROM_VOID_(
        struct perf_call_ *, malloc(sizeof(struct perf_call_) + perf_alignment + perf_size));
    if (!perf_call)
        return 0;
    perf_call->next = PERF_NULL_;
    perf_call->procedure = PERF_CAST_(void (*)(void *), perf_procedure);
    perf_call->block = perf_block;
    if (perf_size) {
        char *perf_room = PERF_CAST_(char *, perf_call + 1);
        perf_room += perf_alignment - PERF_CAST_(size_t, perf_room) % perf_alignment;
        perf_call->block = memcpy(perf_room, perf_block, perf_size);
    }
    if (perf_parallel_calls_.first)
        perf_parallel_calls_.last->next = perf_call;
    else
        perf_parallel_calls_.first = perf_call;
    perf_parallel_calls_.last = perf_call;
    if (!__atomic_exchange_n(&perf_parallel_waits_at_exit_, 1, __ATOMIC_RELAXED))
        atexit(perf_parallel_run_all_);
    return 1;
}

#ifdef __cplusplus
#define PERF_CHECK_COPY_                                         \
    static_assert(__is_trivially_copyable(decltype(perf_copy_)), \
                  "PCall copies bytes; use PCallInPlace for this block");
#else
#define PERF_CHECK_COPY_
#endif

#define PERF_START_(Name, block, size)                                                   \
    PERF_CHECK_COPY_                                                                     \
    if (PERF_IS_RECORDED_) {                                                             \
        perf_parallel_step_(PERF_HERE_, PERF_STEP_CALL_, 0);                             \
        Name(block);                                                                     \
    } else if (omp_get_level()) {                                                        \
        _Pragma("omp task firstprivate(perf_copy_)") Name(block);                        \
    } else if (!perf_parallel_put_off_(PERF_CAST_(void (*)(void), Name), block, size)) { \
        Name(block);                                                                     \
    }

#else

#define PERF_START_(Name, block, size)                   \
    perf_parallel_step_(PERF_HERE_, PERF_STEP_CALL_, 0); \
    Name(block);

#endif

PERF_INLINE_ void perf_parallel_wait_(PERF_PLACE_, enum perf_step_ perf_step)
{
    if (PERF_IS_RECORDED_) {
        perf_parallel_step_(PERF_THERE_, perf_step, 0);
        return;
    }
#ifdef _OPENMP
    if (omp_get_level()) {
#pragma omp taskwait
    } else {
        perf_parallel_run_all_();
    }
#endif
}

PERF_INLINE_ int perf_parallel_choose_(PERF_PLACE_, int perf_branch)
{
    perf_parallel_step_(PERF_THERE_, PERF_STEP_CHOICE_, perf_branch);
    return perf_branch;
}

PERF_INLINE_ void *perf_parallel_allocate_(PERF_PLACE_, size_t perf_count, size_t perf_size)
{
    void *perf_shared = perf_count && perf_size ? calloc(perf_count, perf_size) : calloc(1, 1);
    if (perf_shared)
        perf_parallel_access_(PERF_THERE_, PERF_STEP_ALLOCATE_, PERF_CAST_(size_t, perf_shared),
                              perf_count, perf_size);
    return perf_shared;
}

PERF_INLINE_ void perf_parallel_free_(PERF_PLACE_, void *perf_shared, size_t perf_count,
                                      size_t perf_size)
{
    if (perf_shared &&
        !perf_parallel_access_(PERF_THERE_, PERF_STEP_FREE_, PERF_CAST_(size_t, perf_shared),
                               perf_count, perf_size))
        free(perf_shared);
}

PERF_INLINE_ void perf_parallel_copy_(PERF_PLACE_, enum perf_step_ perf_step, void *perf_to,
                                      const void *perf_from, size_t perf_count, size_t perf_size)
{
    perf_parallel_access_(PERF_THERE_, perf_step,
                          PERF_CAST_(size_t, perf_step == PERF_STEP_READ_ ? perf_from : perf_to),
                          perf_count, perf_size);
    if (perf_count && perf_size)
        memmove(perf_to, perf_from, perf_count * perf_size);
}

#ifdef __cplusplus
}
#endif
/** @endcond */

#endif
