/* SPDX-License-Identifier: MIT */
/*
 * What OMPT does not report, seen by standing before libomp's entry points. Its layer for gcc's
 * programs calls the __kmpc functions through the same table as clang's programs do.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "collectors/runtime/openmp/log.h"
#include "collectors/runtime/openmp/tool.h"
#include "collectors/runtime/parallel/writer.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-macro-parentheses,*-identifier-naming) */

/* Declares `next`, the definition that ours stands before. */
#define FIND_NEXT(name)                  \
    static void *_Atomic found;          \
    if (!found)                          \
        found = dlsym(RTLD_NEXT, #name); \
    __typeof__(name) *const next = __extension__(__typeof__(name) *) found

#define WRAPPER(type, name, ...)     \
    EXPORTED type name(__VA_ARGS__); \
    type name(__VA_ARGS__)

enum { YIELDS_BEFORE_SLEEP = 2, SLEEP_NS = 50000, DOUBLINGS_MAX = 6 };
enum { KMP_TASK_TIED = 1, GOMP_TASK_UNTIED = 1, GOMP_TASK_DETACH = 1 << 13 };

/* As a return address. gcc gives the directive's line to its body, and not always to the call. */
static const void *directive_of(void (*body)(void *))
{
    return __extension__(const char *) body + 1;
}

/* Returns what end_spawn needs: the new task may run, and spawn, before that is called. */
static bool begin_spawn(const void *address)
{
    const bool outer = worker.has_spawned;
    worker.spawn = address;
    worker.has_spawned = false;
    return outer;
}

static void end_spawn(bool outer)
{
    if (worker.has_spawned) {
        worker.is_counting = true;
        log_leave();
    }
    worker.spawn = NULL;
    worker.has_spawned = outer;
}

/* How every task begins, in the interface between clang and libomp. */
struct kmp_task {
    void *shared;
    int32_t (*run)(int32_t thread, struct kmp_task *task);
    int32_t part; /* of an untied task, which queues itself again to go on to the next */
};

/* A task may always stay tied, and libomp can hang on a mixture of the two kinds. */
WRAPPER(void *, __kmpc_omp_task_alloc, void *location, int32_t thread, int32_t flags, size_t size,
        size_t shared_size, void *run)
{
    FIND_NEXT(__kmpc_omp_task_alloc);
    return next(location, thread, flags | KMP_TASK_TIED, size, shared_size, run);
}

/* In a loop, as a task may have millions of parts. */
static void run_remaining_parts(int32_t thread, struct kmp_task *task)
{
    static _Thread_local struct kmp_task *running;
    static _Thread_local bool has_more;
    has_more = true;
    if (running == task)
        return;
    struct kmp_task *outer = running;
    running = task;
    while (has_more) {
        has_more = false;
        task->run(thread, task);
    }
    running = outer;
}

WRAPPER(int32_t, __kmpc_omp_task, void *location, int32_t thread, struct kmp_task *task)
{
    FIND_NEXT(__kmpc_omp_task);
    if (task->part) {
        run_remaining_parts(thread, task);
        return 0;
    }
    if (!tool_is_program(__builtin_return_address(0)))
        return next(location, thread, task);
    const bool outer = begin_spawn(__builtin_return_address(0));
    const int32_t result = next(location, thread, task);
    end_spawn(outer);
    return result;
}

WRAPPER(void, GOMP_task, void (*body)(void *), void *data, void (*copy)(void *, void *), long size,
        long alignment, bool is_deferred, unsigned flags, void **dependences, int priority,
        void *event)
{
    FIND_NEXT(GOMP_task);
    if (flags & GOMP_TASK_DETACH && tool_is_running() && writer_claim())
        writer_fail("libomp cannot run a task with a detach clause that gcc compiled; build the "
                    "program with clang");
    flags &= ~(unsigned)GOMP_TASK_UNTIED;
    const bool outer = begin_spawn(directive_of(body));
    next(body, data, copy, size, alignment, is_deferred, flags, dependences, priority, event);
    end_spawn(outer);
}

WRAPPER(void, GOMP_parallel, void (*body)(void *), void *data, unsigned threads, unsigned flags)
{
    FIND_NEXT(GOMP_parallel);
    worker.region = directive_of(body);
    next(body, data, threads, flags);
}

WRAPPER(void, GOMP_parallel_sections, void (*body)(void *), void *data, unsigned threads,
        unsigned count, unsigned flags)
{
    FIND_NEXT(GOMP_parallel_sections);
    worker.region = directive_of(body);
    next(body, data, threads, count, flags);
}

/* Whichever thread takes a chunk of a dynamic loop, another might have: so each is a task. */
#define DISPATCH_WRAPPER(name, type)                                                         \
    WRAPPER(int, name, void *location, int32_t thread, void *last, type *lower, void *upper, \
            void *stride)                                                                    \
    {                                                                                        \
        FIND_NEXT(name);                                                                     \
        tool_end_chunk();                                                                    \
        const int has_chunk = next(location, thread, last, lower, upper, stride);            \
        const uint32_t first_iteration = has_chunk ? (uint32_t)*lower : 0;                   \
        tool_begin_chunk(has_chunk ? &first_iteration : NULL);                               \
        return has_chunk;                                                                    \
    }

DISPATCH_WRAPPER(__kmpc_dispatch_next_4, int32_t)
DISPATCH_WRAPPER(__kmpc_dispatch_next_4u, uint32_t)
DISPATCH_WRAPPER(__kmpc_dispatch_next_8, int64_t)
DISPATCH_WRAPPER(__kmpc_dispatch_next_8u, uint64_t)

WRAPPER(void, GOMP_target_ext, int device, void (*body)(void *), size_t count, void **addresses,
        size_t *sizes, unsigned short *kinds, unsigned flags, void **dependences, void **arguments)
{
    FIND_NEXT(GOMP_target_ext);
    log_gap(OPENMP_TARGET, directive_of(body));
    next(device, body, count, addresses, sizes, kinds, flags, dependences, arguments);
}

/* A program that sizes its teams by the machine gets the same team everywhere. */
WRAPPER(int, omp_get_num_procs, void)
{
    const char *threads = getenv("OMP_NUM_THREADS");
    const long count = threads ? strtol(threads, NULL, 10) : 1;
    return count > 0 ? (int)count : 1;
}

/*
 * libomp's idle threads look for tasks and yield, which on one processor keeps the busy one from
 * it. So they sleep, longer each time.
 */
EXPORTED int sched_yield(void)
{
    FIND_NEXT(sched_yield);
    if (!tool_is_running() || tool_is_program(__builtin_return_address(0)))
        return next();
    if (++worker.yields <= YIELDS_BEFORE_SLEEP)
        return next();
    const unsigned doublings = worker.yields - YIELDS_BEFORE_SLEEP;
    const int saved_errno = errno;
    nanosleep(
        &(struct timespec){0, SLEEP_NS << (doublings < DOUBLINGS_MAX ? doublings : DOUBLINGS_MAX)},
        NULL);
    errno = saved_errno;
    return 0;
}

/* NOLINTNEXTLINE(*-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*body)(void *), void *argument)
{
    FIND_NEXT(pthread_create);
    if (tool_is_program(__builtin_return_address(0)))
        log_gap(OPENMP_THREAD, __builtin_return_address(0));
    return next(thread, attributes, body, argument);
}

/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-macro-parentheses,*-identifier-naming) */
