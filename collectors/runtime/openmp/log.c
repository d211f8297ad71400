/* SPDX-License-Identifier: MIT */
#include "collectors/runtime/openmp/log.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>

enum {
    ROOM_BYTES = 256 << 10,
    ROOMS_MAX = 8192, /* 2 GB, which is more than the largest graph needs */
    /* A thread that lost its processor is away for longer than this. */
    UNINTERRUPTED_NS = 10000,
    CALIBRATION_ROUNDS = 9,
    CALIBRATION_CALLS = 64,
};

struct task_log task_log;
_Thread_local struct worker worker;

static uint64_t overhead; /* ns that recording adds to each stretch of the program's time */
static atomic_size_t rooms_taken;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/*
 * The thread's processor time since the last call. The team shares a processor, so wall time would
 * count the others' turns; but that clock takes a system call, so short stretches do without it.
 */
static uint64_t lap(void)
{
    const uint64_t wall = read_clock(CLOCK_MONOTONIC), before = worker.used;
    if (wall - worker.wall < UNINTERRUPTED_NS) {
        worker.used += wall - worker.wall;
        worker.wall = wall;
        return worker.used - before;
    }
    worker.used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t used = worker.used > before ? worker.used - before : 0;
    const uint64_t passed = wall - worker.wall;
    worker.wall = read_clock(CLOCK_MONOTONIC);
    return used < passed ? used : passed;
}

void log_enter(void)
{
    const uint64_t time = lap();
    if (worker.task && worker.is_counting && time > overhead)
        worker.task->time += time - overhead;
}

void log_enter_idle(void)
{
    lap();
}

void log_leave(void)
{
    if (!worker.is_counting)
        return;
    worker.yields = 0;
    lap();
}

void log_start(void)
{
    struct task trial = {0};
    uint64_t least = UINT64_MAX;
    worker.task = &trial;
    worker.is_counting = true;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        trial.time = 0;
        for (int call = 0; call < CALIBRATION_CALLS; call++) {
            log_leave();
            log_enter();
        }
        least = trial.time < least ? trial.time : least;
    }
    overhead = least / CALIBRATION_CALLS;
    worker.task = &task_log.root;
    log_leave();
}

/* Zeroed. The program's heap is left as it would be without us. */
static void *take(size_t size)
{
    if (size > worker.room_left) {
        const int saved_errno = errno;
        const size_t rooms = size / ROOM_BYTES + 1;
        if (atomic_fetch_add(&rooms_taken, rooms) >= ROOMS_MAX) {
            task_log.is_full = true;
            return NULL;
        }
        void *room = mmap(NULL, rooms * ROOM_BYTES, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        errno = saved_errno;
        if (room == MAP_FAILED) {
            task_log.lacks_memory = true;
            return NULL;
        }
        worker.room = room;
        worker.room_left = rooms * ROOM_BYTES;
    }
    worker.room_left -= size;
    return worker.room + worker.room_left;
}

struct task *log_task(const void *address)
{
    struct task *task = take(sizeof(*task));
    if (task)
        task->address = address;
    return task;
}

struct team *log_team(const void *address, unsigned most_members)
{
    struct team *team = take(sizeof(*team) + most_members * sizeof(struct member));
    if (team)
        *team = (struct team){worker.task, address, most_members};
    return team;
}

void log_step(struct task *task, enum step_kind kind, const void *address, void *child)
{
    struct step *step = task ? take(sizeof(*step)) : NULL;
    if (!step)
        return;
    *step = (struct step){NULL, address, child, task->time & UINT64_MAX >> 8, kind & 0xffU};
    /* Another thread may call exit, and read the list, at any time. */
    atomic_thread_fence(memory_order_release);
    *(task->last ? &task->last->next : &task->first) = step;
    task->last = step;
    task->time = 0;
}

void log_gap(enum openmp_gap kind, const void *address)
{
    /* NULL marks a free place. */
    const void *place = address ? address : &task_log;
    for (int i = 0; i < OPENMP_GAP_PLACES; i++) {
        const void *held = NULL;
        if (atomic_compare_exchange_strong(&task_log.gaps.places[kind][i], &held, place) ||
            held == place)
            return;
    }
}
