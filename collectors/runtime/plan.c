/* SPDX-License-Identifier: MIT */
/* Finding and mapping the plan. Without one, every function is unselected. */
#include "collectors/runtime/runtime.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A check costs about a microsecond, and a turn of another program lasts far longer than this. */
enum { CHECK_PERIOD_NS = 100000 };

static char folder[PATH_MAX - NAME_MAX];

/* Early, since the program may change its environment before it calls a hook. */
__attribute__((constructor(101))) static void note_folder(void)
{
    const char *named = *folder ? NULL : secure_getenv(RUNTIME_FOLDER_VARIABLE);
    if (named)
        snprintf(folder, sizeof(folder), "%s", named);
}

const char *plan_folder(void)
{
    return folder;
}

static size_t functions_offset(const struct runtime_plan *plan)
{
    return sizeof(*plan) + plan->module_count * sizeof(struct runtime_module) +
           plan->symbol_count * sizeof(struct runtime_symbol);
}

static void map_plan(void)
{
    char path[PATH_MAX];
    struct stat status;
    note_folder();
    snprintf(path, sizeof(path), "%s/" RUNTIME_PLAN_FILE, folder);
    const int fd = *folder ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    const size_t length = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    const struct runtime_plan *plan =
        length < sizeof(*plan) ? MAP_FAILED : mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (plan == MAP_FAILED || plan->magic != RUNTIME_MAGIC ||
        length != functions_offset(plan) + plan->function_count * sizeof(struct runtime_function))
        return;
    this_process.functions = (const void *)((const char *)plan + functions_offset(plan));
    this_process.uses_tsc = plan->uses_tsc;
    this_process.counts_instructions = plan->counts_instructions && perf_counts_clock;
    this_process.check_period = (uint64_t)(CHECK_PERIOD_NS * plan->ticks_per_ns);
    this_process.plan = plan;
}

void plan_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, map_plan);
}
