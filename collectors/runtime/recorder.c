/* SPDX-License-Identifier: MIT */
/* Creates the tables in which a thread records its calls. */
#include "collectors/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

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
    /* Exact series repeat only if the same calls are kept. */
    recorder->random = plan->counts_instructions ? 0 : runtime_ticks(false);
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
    this_thread.next_check = this_process.counts_instructions ? UINT64_MAX : 0;
    this_thread.core_use.ticks = 0;
}
