/* SPDX-License-Identifier: MIT */
/*
 * A region becomes a phase for each barrier: a fork for each thread's share, and a group wait. An
 * undeferred task is part of its parent, with a group that stands for its own children.
 */
#include "collectors/runtime/openmp/output.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collectors/runtime/loaded.h"
#include "collectors/runtime/openmp/log.h"
#include "collectors/runtime/parallel/writer.h"

enum { SITE_SLOTS = 1 << 16, SITES_MAX = 50000 };

enum frame_kind { FRAME_ROOT, FRAME_TASK, FRAME_UNDEFERRED, FRAME_LOOP, FRAME_TEAM };

struct frame {
    enum frame_kind kind;
    struct task *task;
    size_t owner;  /* the frame of the activation that it is part of */
    size_t groups; /* open in that activation, if it is the owner */

    struct team *team; /* these for FRAME_TEAM */
    struct member **order;
    unsigned member; /* the next one in this phase */
    const void *barrier;
};

struct walk {
    struct frame *frames;
    size_t count, capacity;
    uint64_t time; /* since the last timed event */
};

static uint32_t write_site(const void *address)
{
    const struct loaded_place module = loaded_find((uintptr_t)address);
    char program[PATH_MAX] = "";
    if (!address || !module.name)
        return writer_code_site("", 0);
    if (!realpath(*module.name ? module.name : "/proc/self/exe", program))
        *program = '\0';
    /* What follows a call may belong to the next line. */
    return writer_code_site(program, (uintptr_t)address - module.bias - 1);
}

static uint32_t site_of(const void *address)
{
    static struct {
        const void *address;
        uint32_t number;
        bool is_taken;
    } slots[SITE_SLOTS];
    static size_t count;
    size_t slot = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    while (slots[slot].is_taken && slots[slot].address != address)
        slot = (slot + 1) % SITE_SLOTS;
    if (!slots[slot].is_taken) {
        if (++count > SITES_MAX)
            writer_fail("the program has more than the limit of 50,000 OpenMP constructs");
        slots[slot].address = address;
        slots[slot].number = write_site(address);
        slots[slot].is_taken = true;
    }
    return slots[slot].number;
}

static void write_event(struct walk *walk, enum event_kind kind, const void *address)
{
    const uint32_t site = site_of(address);
    writer_measured(kind, walk->time, site);
    if (kind == EVENT_FORK)
        writer_number(site);
    walk->time = 0;
}

static void *require(void *memory)
{
    if (!memory)
        writer_fail("the program has no memory left to write its tasks; use a smaller input");
    return memory;
}

static void push(struct walk *walk, struct frame frame)
{
    if (walk->count == walk->capacity) {
        walk->capacity = 2 * walk->capacity + 16;
        walk->frames = require(realloc(walk->frames, walk->capacity * sizeof(frame)));
    }
    frame.owner = frame.kind > FRAME_TASK ? walk->frames[walk->count - 1].owner : walk->count;
    walk->frames[walk->count++] = frame;
}

static struct frame *top(const struct walk *walk)
{
    return &walk->frames[walk->count - 1];
}

static void open_group(struct walk *walk)
{
    walk->frames[top(walk)->owner].groups++;
    writer_untimed(EVENT_GROUP);
}

/* A taskgroup that holds a barrier began in an earlier share. */
static void close_group(struct walk *walk, const void *address)
{
    size_t *groups = &walk->frames[top(walk)->owner].groups;
    write_event(walk, *groups ? EVENT_GROUP_WAIT : EVENT_WAIT, address);
    *groups -= *groups > 0;
}

static void fork_task(struct walk *walk, struct task *task)
{
    write_event(walk, EVENT_FORK, task->address);
    push(walk, (struct frame){FRAME_TASK, task});
}

static void end_frame(struct walk *walk, const void *address)
{
    const struct frame *frame = top(walk);
    if (frame->kind == FRAME_TASK) {
        write_event(walk, EVENT_END, address);
    } else if (frame->kind == FRAME_LOOP) {
        close_group(walk, address);
    } else if (frame->kind == FRAME_UNDEFERRED && walk->frames[frame->owner].groups) {
        walk->frames[frame->owner].groups--;
        writer_untimed(EVENT_UNGROUP);
    }
    walk->count--;
}

static int compare_times(const void *left, const void *right)
{
    const uint64_t a = (*(struct step *const *)left)->time;
    const uint64_t b = (*(struct step *const *)right)->time;
    return (a > b) - (a < b);
}

/* A task that forks the chunks of the team's next loop in order, whichever member took them. */
static struct task *gather_chunks(struct team *team, const void *address)
{
    struct step **chunks = NULL;
    size_t count = 0, capacity = 0;
    for (unsigned i = 0; i < team->size; i++) {
        struct step *step = team->members[i].chunks.first;
        for (; step && step->kind == STEP_TASK; step = step->next) {
            if (count == capacity)
                chunks = require(realloc(chunks, (capacity = 2 * capacity + 64) * sizeof(void *)));
            chunks[count++] = step;
        }
        team->members[i].chunks.first = step ? step->next : NULL;
    }
    struct task *loop = require(log_task(address));
    if (count)
        qsort(chunks, count, sizeof(void *), compare_times);
    while (count--) {
        ((struct task *)chunks[count]->child)->address = address;
        chunks[count]->time = 0;
        chunks[count]->next = loop->first;
        loop->first = chunks[count];
    }
    free(chunks);
    return loop;
}

/* libomp tells only the first member where some barriers are, so a share ends where it began. */
static void end_share(struct walk *walk, const void *barrier)
{
    const struct task *share = top(walk)->task;
    end_frame(walk, share->address);
    if (share == &top(walk)->team->members[0].task)
        top(walk)->barrier = barrier;
}

static void take_step(struct walk *walk, const struct step *step)
{
    switch ((enum step_kind)step->kind) {
    case STEP_TASK:
        fork_task(walk, step->child);
        break;
    case STEP_UNDEFERRED:
        push(walk, (struct frame){FRAME_UNDEFERRED, step->child});
        open_group(walk);
        break;
    case STEP_REGION:
        push(walk, (struct frame){FRAME_TEAM, .team = step->child});
        break;
    case STEP_BARRIER:
        end_share(walk, step->address);
        break;
    case STEP_TASKWAIT:
        /* An if(0) task is a group within its parent, so this waits for all its descendants. */
        if (top(walk)->kind == FRAME_UNDEFERRED) {
            close_group(walk, step->address);
            open_group(walk);
        } else {
            write_event(walk, EVENT_WAIT, step->address);
        }
        break;
    case STEP_GROUP_BEGIN:
        open_group(walk);
        break;
    case STEP_GROUP_END:
        close_group(walk, step->address);
        break;
    case STEP_LOOP:
        push(walk, (struct frame){FRAME_LOOP, gather_chunks(step->child, step->address)});
        open_group(walk);
        break;
    }
}

/* Uses the list up, so that a member's next share begins where this one ends. */
static void advance_task(struct walk *walk)
{
    struct task *task = top(walk)->task;
    const struct step *step = task->first;
    if (step) {
        task->first = step->next;
        walk->time += step->time;
        take_step(walk, step);
    } else {
        walk->time += task->time;
        task->time = 0;
        end_frame(walk, task->address);
    }
}

static bool has_steps_left(const struct team *team)
{
    for (unsigned i = 0; i < team->size; i++)
        if (team->members[i].task.first)
            return true;
    return false;
}

/*
 * Chance picks the thread that runs a `single`, and runs are compared vertex by vertex. So shares
 * that hold constructs come first, and then the plain ones, from the longest.
 */
static int compare_shares(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left;
    const struct member *b = *(struct member *const *)right;
    const bool is_a_plain = a->task.first && a->task.first->kind == STEP_BARRIER;
    const bool is_b_plain = b->task.first && b->task.first->kind == STEP_BARRIER;
    if (is_a_plain != is_b_plain)
        return is_a_plain - is_b_plain;
    if (is_a_plain)
        return compare_times(&b->task.first, &a->task.first);
    return (a->index > b->index) - (a->index < b->index);
}

static void begin_phase(struct walk *walk)
{
    struct frame *frame = top(walk);
    if (!frame->order)
        frame->order = require(calloc(frame->team->size, sizeof(void *)));
    for (unsigned i = 0; i < frame->team->size; i++)
        frame->order[i] = &frame->team->members[i];
    qsort(frame->order, frame->team->size, sizeof(void *), compare_shares);
    open_group(walk);
}

static void advance_team(struct walk *walk)
{
    struct frame *frame = top(walk);
    const struct team *team = frame->team;
    if (frame->member == 0)
        begin_phase(walk);
    if (frame->member < team->size) {
        struct task *share = &frame->order[frame->member++]->task;
        if (share->address)
            fork_task(walk, share);
        return;
    }
    close_group(walk, frame->barrier ? frame->barrier : team->address);
    frame->member = 0;
    frame->barrier = NULL;
    if (!has_steps_left(team)) {
        free(frame->order);
        walk->count--;
    }
}

static void write_gaps(void)
{
    for (enum openmp_gap kind = 0; kind < OPENMP_GAP_KINDS; kind++) {
        for (int i = 0; i < OPENMP_GAP_PLACES && task_log.gaps.places[kind][i]; i++) {
            const void *address = task_log.gaps.places[kind][i];
            const uint32_t site = site_of(address == &task_log ? NULL : address);
            writer_untimed(EVENT_GAP);
            writer_number(kind);
            writer_number(site);
        }
    }
}

void output_write(void)
{
    if (task_log.lacks_memory)
        writer_fail("there is no memory left to record the program's tasks; use a smaller input, "
                    "or raise ulimit -v");
    if (task_log.is_full)
        writer_fail("the program's tasks take more than the limit of 2 GB to record; use a smaller "
                    "input, or give each task more work");
    struct walk walk = {0};
    push(&walk, (struct frame){FRAME_ROOT, &task_log.root});
    while (walk.count) {
        if (top(&walk)->kind == FRAME_TEAM)
            advance_team(&walk);
        else
            advance_task(&walk);
    }
    free(walk.frames);
    write_gaps();
    writer_close(walk.time);
}
