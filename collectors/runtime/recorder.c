/* SPDX-License-Identifier: MIT */
/* The life of a thread's tables: its first call, its end, a fork, and the program's exit. */
#include "collectors/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static _Atomic(struct recorder *) recorders;
static pthread_key_t thread_end;

void *runtime_reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

/* After an exec, or when a process id comes round again, the first names are taken. */
static void *map_arena_file(size_t bytes)
{
    static atomic_uint serial;
    char path[PATH_MAX];
    int fd = -1;
    do {
        snprintf(path, sizeof(path), "%s/" RUNTIME_ARENA_PREFIX "%ld-%u", plan_folder(),
                 (long)getpid(), serial++);
        fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    } while (fd < 0 && errno == EEXIST);
    if (fd < 0)
        return NULL;
    void *memory = ftruncate(fd, (off_t)bytes) < 0
                       ? MAP_FAILED
                       : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_RANDOM); /* reading ahead would fill megabytes with zeros */
    return memory;
}

struct recorder *recorder_create(bool is_shared)
{
    const struct runtime_plan *plan = this_process.plan;
    struct recorder *recorder = runtime_reserve(sizeof(*recorder));
    if (!recorder)
        return NULL;
    recorder->frames = runtime_reserve((FRAMES_MAX + 1) * sizeof(struct frame));
    recorder->functions = runtime_reserve(plan->function_count * sizeof(struct function_state));
    recorder->discarded = runtime_reserve(sizeof(struct runtime_reservoir));
    recorder->arena =
        is_shared ? map_arena_file(plan->arena_bytes) : runtime_reserve(plan->arena_bytes);
    if (!recorder->frames || !recorder->functions || !recorder->discarded || !recorder->arena)
        return NULL;
    recorder->random = runtime_ticks(false);
    recorder->frames[0] = (struct frame){.node = recorder->arena->nodes, .stack = UINTPTR_MAX};
    recorder->arena->node_count = 1;
    recorder->arena->costs = this_process.costs;
    recorder->arena->magic = RUNTIME_MAGIC;
    return recorder;
}

void thread_attach(struct recorder *recorder)
{
    this_thread.recorder = recorder;
    this_thread.top = recorder ? recorder->frames : NULL;
    this_thread.last = recorder ? recorder->frames + FRAMES_MAX - 1 : NULL;
    this_thread.too_deep = 0;
}

static void end_thread(void *recorder)
{
    if (recorder != this_thread.recorder)
        return; /* from before a fork */
    this_thread.busy = THREAD_OFF;
    unwind_all(false);
    thread_attach(NULL);
    ((struct recorder *)recorder)->is_taken = false;
    this_thread.busy = THREAD_NEW;
}

/* The calls that are open belong to the parent, and so do the arenas. */
static void start_anew_in_child(void)
{
    this_thread.busy = THREAD_NEW;
    thread_attach(NULL);
    recorders = NULL;
}

/* It runs on the thread that called exit(), whose calls end here. */
__attribute__((destructor(101))) static void end_program(void)
{
    if (this_thread.busy)
        return;
    this_thread.busy = THREAD_OFF;
    unwind_all(true);
    this_thread.busy = 0;
}

static void start_process(void)
{
    pthread_key_create(&thread_end, end_thread);
    pthread_atfork(NULL, NULL, start_anew_in_child);
    calibration_run();
}

static struct recorder *take_recorder(void)
{
    for (struct recorder *idle = recorders; idle; idle = idle->next)
        if (!atomic_exchange(&idle->is_taken, true))
            return idle;
    struct recorder *recorder = recorder_create(true);
    if (!recorder)
        return NULL;
    recorder->is_taken = true;
    recorder->next = recorders;
    while (!atomic_compare_exchange_weak(&recorders, &recorder->next, recorder))
        continue;
    return recorder;
}

bool thread_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
    struct recorder *recorder = take_recorder();
    if (recorder)
        pthread_setspecific(thread_end, recorder);
    thread_attach(recorder);
    return recorder != NULL;
}

void recorders_forget_edges(void)
{
    if (this_thread.top)
        this_thread.top[1].function = 0;
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        for (size_t i = 0; i < EDGE_SLOTS; i++)
            if (recorder->edges[i].function)
                recorder->edges[i].function = 0;
}
