/* SPDX-License-Identifier: MIT */
/* The OMPT tool: libomp finds ompt_start_tool, and then tells us what the program does. */
#include "collectors/runtime/openmp/tool.h"

#include <errno.h>
#include <omp-tools.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

#include "collectors/runtime/loaded.h"
#include "collectors/runtime/openmp/log.h"
#include "collectors/runtime/openmp/output.h"
#include "collectors/runtime/parallel/writer.h"

/* The word that OMPT keeps for each task holds the address of its log, and these. */
enum {
    /* It runs in sequence with the task around it, and has needed no log of its own so far. */
    TAG_BORROWED = 1,
    TAG_PAUSED = 2, /* it was not counting when its thread turned to another task */
    TAGS = TAG_BORROWED | TAG_PAUSED,
};

static struct loaded_place libomp, self;
static ompt_get_task_info_t get_task_info;
static pid_t recorded_process; /* 0 until OpenMP starts */

static struct task *task_of(const ompt_data_t *data)
{
    return (struct task *)(uintptr_t)(data->value & ~(uint64_t)TAGS); /* NOLINT(*-int-to-ptr) */
}

static bool has_own_log(const ompt_data_t *data)
{
    return data && task_of(data) && !(data->value & TAG_BORROWED);
}

static void borrow(ompt_data_t *data, struct task *task)
{
    data->value = (uintptr_t)task | TAG_BORROWED;
}

static bool holds(const struct loaded_place *segment, const void *address)
{
    return (uintptr_t)address >= segment->start && (uintptr_t)address < segment->end;
}

bool tool_is_running(void)
{
    return recorded_process != 0;
}

bool tool_is_program(const void *address)
{
    return address && !holds(&libomp, address) && !holds(&self, address);
}

/* libomp has no address for some constructs, nor for a call that the compiler made a jump. */
static const void *place(const void *address)
{
    return tool_is_program(address) ? address : worker.task ? worker.task->address : NULL;
}

/* The thread's place in its innermost region, unless that is unrecorded or has one thread. */
static struct member *find_member(struct team **team, ompt_data_t **task)
{
    ompt_data_t *region = NULL;
    int index = 0;
    if (!get_task_info || !get_task_info(0, NULL, task, NULL, &region, &index) ||
        !has_own_log(*task))
        return NULL;
    *team = region->ptr;
    return *team && (unsigned)index < (*team)->size ? &(*team)->members[index] : NULL;
}

void tool_end_chunk(void)
{
    log_enter();
    worker.is_counting = false;
}

void tool_begin_chunk(const uint32_t *first_iteration)
{
    struct team *team = NULL;
    ompt_data_t *task = NULL;
    struct member *member = find_member(&team, &task);
    if (member) {
        if (task->ptr == &member->task) {
            member->loop = place(worker.loop);
            if (member->index == 0)
                log_step(&member->task, STEP_LOOP, member->loop, team);
        }
        task->ptr = worker.task = first_iteration ? log_task(member->loop) : &member->task;
        member->chunks.time = first_iteration ? *first_iteration : 0;
        log_step(&member->chunks, first_iteration ? STEP_TASK : STEP_LOOP, member->loop, task->ptr);
    }
    worker.is_counting = true;
    log_leave();
}

static _Unwind_Reason_Code find_program_frame(struct _Unwind_Context *context, void *found)
{
    const void *address = (const void *)_Unwind_GetIP(context); /* NOLINT(*-int-to-ptr) */
    if (!tool_is_program(address))
        return _URC_NO_REASON;
    *(const void **)found = address;
    return _URC_END_OF_STACK;
}

static const void *innermost_program_frame(void)
{
    const void *found = NULL;
    _Unwind_Backtrace(find_program_frame, (void *)&found);
    return place(found);
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region,
                              unsigned requested, int flags, const void *address)
{
    (void)task, (void)frame;
    log_enter();
    if ((unsigned)flags & ompt_parallel_league)
        log_gap(OPENMP_TEAMS, innermost_program_frame());
    region->ptr = log_team(worker.region ? worker.region : place(address), requested);
    worker.region = NULL;
    worker.is_counting = false;
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *address)
{
    (void)region, (void)flags, (void)address;
    log_enter();
    worker.task = task_of(task);
    worker.is_counting = true;
    log_leave();
}

static void join_team(ompt_data_t *task, struct team *team, unsigned size, unsigned index)
{
    if (!team || !team->host || index >= team->size) {
        task->ptr = NULL;
    } else if (size == 1) {
        if (team->host != &task_log.root && team->size > 1)
            log_gap(OPENMP_NESTED, team->address);
        borrow(task, team->host);
    } else {
        team->members[index] = (struct member){{.address = team->address}, index};
        task->ptr = &team->members[index].task;
        if (index == 0)
            log_step(worker.task, STEP_REGION, team->address, team);
    }
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                             unsigned size, unsigned index, int flags)
{
    log_enter();
    if (endpoint == ompt_scope_end) {
        worker.is_counting = false;
        return;
    }
    if ((unsigned)flags & ompt_task_initial) {
        borrow(task, worker.task == &task_log.root ? worker.task : NULL);
        return;
    }
    join_team(task, region->ptr, size, index);
    worker.task = task_of(task);
    worker.is_counting = true;
    log_leave();
}

static void fork_task(ompt_data_t *parent, ompt_data_t *child, const void *address)
{
    if (parent->value & TAG_BORROWED) {
        struct task *own = log_task(address);
        log_step(worker.task, STEP_UNDEFERRED, address, own);
        parent->ptr = worker.task = own;
    }
    child->ptr = log_task(address);
    log_step(worker.task, STEP_TASK, address, child->ptr);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *child,
                           int flags, int has_dependences, const void *address)
{
    (void)frame;
    log_enter();
    address = place(worker.spawn               ? worker.spawn
                    : tool_is_program(address) ? address
                                               : worker.taskloop);
    if (has_dependences)
        log_gap(OPENMP_DEPEND, address);
    if ((unsigned)flags & ompt_task_taskwait) {
        worker.is_counting = false;
        return;
    }
    if ((unsigned)flags & ompt_task_undeferred || !worker.task)
        borrow(child, worker.task);
    else
        fork_task(parent, child, address);
    /* Until the wrapper returns, libomp queues the task and wakes threads. */
    if (worker.spawn) {
        worker.spawn = NULL;
        worker.has_spawned = true;
        worker.is_counting = false;
    }
    log_leave();
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    log_enter();
    if (status == ompt_taskwait_complete) {
        worker.is_counting = true;
    } else if (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill) {
        log_gap(OPENMP_DETACH, task_of(prior) ? task_of(prior)->address : NULL);
    } else if (next) {
        if (task_of(prior) == worker.task)
            prior->value =
                (prior->value & ~(uint64_t)TAG_PAUSED) | (worker.is_counting ? 0 : TAG_PAUSED);
        worker.task = task_of(next);
        worker.is_counting = !(next->value & TAG_PAUSED);
    }
    log_leave();
}

static void reach_barrier(ompt_data_t *task, const void *address)
{
    struct team *team = NULL;
    struct member *member = has_own_log(task) ? find_member(&team, &task) : NULL;
    if (!member)
        return;
    /* A cancelled loop is left without asking for another chunk. */
    if (task->ptr != &member->task)
        log_step(&member->chunks, STEP_LOOP, NULL, NULL);
    task->ptr = worker.task = &member->task;
    log_step(worker.task, STEP_BARRIER, address, NULL);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *region, ompt_data_t *task, const void *address)
{
    log_enter();
    const bool begins = endpoint == ompt_scope_begin;
    if (kind == ompt_sync_region_taskgroup) {
        log_step(worker.task, begins ? STEP_GROUP_BEGIN : STEP_GROUP_END, place(address), NULL);
        worker.is_counting = true;
    } else if (begins) {
        if (kind != ompt_sync_region_taskwait)
            reach_barrier(task, place(address));
        else if (has_own_log(task))
            log_step(worker.task, STEP_TASKWAIT, place(address), NULL);
        worker.is_counting = false;
    } else {
        /* There is no region after its last barrier. */
        worker.is_counting = region != NULL;
    }
    log_leave();
}

/* A taskgroup's region is all of its body, of which only the end is spent waiting. */
static void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                         ompt_data_t *region, ompt_data_t *task, const void *address)
{
    (void)region, (void)task, (void)address;
    if (kind != ompt_sync_region_taskgroup || endpoint != ompt_scope_begin)
        return;
    log_enter();
    worker.is_counting = false;
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                    ompt_data_t *task, uint64_t count, const void *address)
{
    (void)region, (void)task, (void)count;
    if (kind == ompt_work_taskloop) {
        log_enter();
        worker.is_counting = endpoint == ompt_scope_end;
        worker.taskloop = worker.is_counting ? NULL : innermost_program_frame();
        log_leave();
    } else if (endpoint == ompt_scope_begin) {
        worker.loop = address;
    }
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation,
                             ompt_wait_id_t mutex, const void *address)
{
    (void)hint, (void)implementation, (void)mutex;
    log_enter();
    if (kind != ompt_mutex_atomic)
        log_gap(kind == ompt_mutex_critical  ? OPENMP_CRITICAL
                : kind == ompt_mutex_ordered ? OPENMP_ORDERED
                                             : OPENMP_LOCK,
                tool_is_program(address) ? address : innermost_program_frame());
    log_leave();
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t mutex, const void *address)
{
    (void)kind, (void)mutex, (void)address;
    log_enter_idle();
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *dependences, int count)
{
    (void)task;
    if (count > 0 && (dependences->dependence_type == ompt_dependence_type_source ||
                      dependences->dependence_type == ompt_dependence_type_sink))
        log_gap(OPENMP_ORDERED, place(worker.loop));
}

static void on_cancel(ompt_data_t *task, int flags, const void *address)
{
    (void)task;
    /* For gcc's programs, `address` lies in libomp's own GOMP_cancel. */
    if ((unsigned)flags & ompt_cancel_activated)
        log_gap(OPENMP_CANCEL, tool_is_program(address) ? address : innermost_program_frame());
}

/* The team then contends for no cache or memory bus, however many cores the machine has. */
static void keep_to_one_processor(void)
{
    const int processor = sched_getcpu();
    if (processor < 0)
        return;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)processor, &set);
    sched_setaffinity(0, sizeof(set), &set);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
        {ompt_callback_sync_region, (ompt_callback_t)on_sync_region},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_sync_wait},
        {ompt_callback_work, (ompt_callback_t)on_work},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_mutex_acquire},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_mutex_acquired},
        {ompt_callback_dependences, (ompt_callback_t)on_dependences},
        {ompt_callback_cancel, (ompt_callback_t)on_cancel},
    };
    const int saved_errno = errno;
    const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (size_t i = 0; i < sizeof(callbacks) / sizeof(*callbacks); i++)
        set(callbacks[i].event, callbacks[i].callback);
    get_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
    libomp = loaded_find((uintptr_t)lookup);
    self = loaded_find((uintptr_t)initialize);
    keep_to_one_processor();
    recorded_process = getpid();
    errno = saved_errno;
    log_enter_idle();
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void)data;
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize};
    log_enter();
    return getenv(EVENTS_VARIABLE) ? &tool : NULL;
}

__attribute__((constructor)) static void start(void)
{
    log_start();
}

/* libomp calls `finalize` late, and not at all while a region runs. The writer closes after this.
 */
__attribute__((destructor)) static void stop(void)
{
    if (recorded_process != getpid())
        return;
    log_enter();
    if (worker.task != &task_log.root)
        log_gap(OPENMP_EARLY_EXIT, place(NULL));
    worker.task = NULL;
    if (!writer_has_recorded() && writer_claim())
        output_write();
    else if (task_log.root.first && writer_is_mine)
        writer_warn(
            "the program uses perf_parallel.h, so its own OpenMP directives are not recorded");
}
