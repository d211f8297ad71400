#include "collectors/sample/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/error.h"

enum {
    RING_BYTES_MAX = 4 << 20,
    RING_BYTES_MIN = 128 << 10,
    RINGS_BYTES_MAX = 64 << 20,
};

/* The kernel's mask for the general registers and the counter, and where it puts each. */
#ifdef __aarch64__
#define KERNEL_REGISTERS ((UINT64_C(1) << REGISTERS) - 1)
#define KERNEL_PLACE(number) (number)
#else
#define KERNEL_REGISTERS 0xff01ff
static const uint8_t kernel_places[REGISTERS] = {0,  3,  2,  1,  4,  5,  6,  7, 9,
                                                 10, 11, 12, 13, 14, 15, 16, 8};
#define KERNEL_PLACE(number) kernel_places[number]
#endif

struct ring {
    int fd;
    struct perf_event_mmap_page *control; /* the records follow this page; or NULL */
};

/* The layouts that the attributes below ask for. Any record but a sample ends in its time. */
struct sample_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t time, abi, registers[REGISTERS], stack_room;
    char stack[]; /* and then the number of its bytes that are filled */
};

struct mapping_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    char path[];
};

struct task_record {
    struct perf_event_header header;
    uint32_t pid, parent; /* the second only in a fork's */
};

struct loss_record {
    struct perf_event_header header;
    uint64_t id, count;
};

static int open_event(int64_t period_ns, int processor)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(attributes),
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = KERNEL_REGISTERS,
        .sample_stack_user = SAMPLED_STACK_BYTES,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, 0, processor, -1, PERF_FLAG_FD_CLOEXEC);
}

int clock_events_refusal(void)
{
    const int fd = open_event(1000000, -1);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static void unmap_rings(struct clock_events *events)
{
    for (struct ring *ring = events->rings; ring < events->rings + events->count; ring++) {
        if (ring->control)
            munmap(ring->control, (size_t)getpagesize() + events->ring_bytes);
        ring->control = NULL;
    }
}

static bool map_rings(struct clock_events *events)
{
    for (struct ring *ring = events->rings; ring < events->rings + events->count; ring++) {
        void *pages = mmap(NULL, (size_t)getpagesize() + events->ring_bytes, PROT_READ | PROT_WRITE,
                           MAP_SHARED, ring->fd, 0);
        if (pages == MAP_FAILED) {
            unmap_rings(events);
            return false;
        }
        ring->control = pages;
    }
    return true;
}

int clock_events_open(struct clock_events *out, int64_t period_ns)
{
    *out = (struct clock_events){.record = xmalloc(UINT16_MAX)};
    const long processors = sysconf(_SC_NPROCESSORS_CONF);
    for (int processor = 0; processor < processors; processor++) {
        const int fd = open_event(period_ns, processor);
        if (fd >= 0)
            ARRAY_PUSH(out->rings, out->count, out->capacity)->fd = fd;
        else if (errno != ENODEV) /* a processor that is offline */
            return error_set_errno("cannot open the sampling clock of processor %d", processor);
    }
    /* Rings count as locked memory, of which a user may have little. */
    for (out->ring_bytes = RING_BYTES_MAX; out->ring_bytes >= RING_BYTES_MIN; out->ring_bytes /= 2)
        if (out->ring_bytes * out->count <= RINGS_BYTES_MAX && map_rings(out))
            return 0;
    return error_set("cannot lock memory for samples; raise ulimit -l, or set source: timer");
}

/* Records are aligned to words, so no word wraps around. */
static const void *word_at(const struct clock_events *events, const struct ring *ring,
                           size_t offset)
{
    return (const char *)ring->control + getpagesize() +
           (ring->control->data_tail + offset) % events->ring_bytes;
}

static uint64_t next_time(const struct clock_events *events, const struct ring *ring)
{
    if (ring->control->data_tail == __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE))
        return UINT64_MAX;
    const struct perf_event_header *header = word_at(events, ring, 0);
    return *(const uint64_t *)word_at(events, ring,
                                      header->type == PERF_RECORD_SAMPLE
                                          ? offsetof(struct sample_record, time)
                                          : header->size - sizeof(uint64_t));
}

static void take_sample(struct stacks *stacks, const struct sample_record *record)
{
    if (record->abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    struct unwinding sample = {.stack = record->stack};
    for (size_t i = 0; i < REGISTERS; i++)
        sample.registers[i] = record->registers[KERNEL_PLACE(i)];
    if (record->stack_room && record->abi == PERF_SAMPLE_REGS_ABI_64)
        memcpy(&sample.stack_bytes, record->stack + record->stack_room, sizeof(uint64_t));
    stacks_add(stacks, record->pid, &sample);
}

static void take_record(struct clock_events *events, struct stacks *stacks, const void *record)
{
    const struct perf_event_header *header = record;
    const struct mapping_record *mapping = record;
    const struct task_record *task = record;
    if (header->type == PERF_RECORD_SAMPLE) {
        take_sample(stacks, record);
    } else if (header->type == PERF_RECORD_MMAP) {
        stacks_note_mapping(stacks, mapping->pid, mapping->start, mapping->start + mapping->length,
                            mapping->offset, mapping->path);
    } else if (header->type == PERF_RECORD_FORK && task->pid != task->parent) {
        stacks_note_fork(stacks, task->parent, task->pid);
    } else if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
        stacks_note_exec(stacks, task->pid, !events->has_seen_exec); /* perf-runner comes first */
        events->has_seen_exec = true;
    } else if (header->type == PERF_RECORD_LOST) {
        stacks->runs[stacks->run_count - 1].lost += ((const struct loss_record *)record)->count;
    }
}

/* Rings are merged by time, as a mapping may be in another ring than the samples that need it. */
void clock_events_read(struct clock_events *events, struct stacks *stacks)
{
    for (const uint64_t now = (uint64_t)clock_steady_ns();;) {
        const struct ring *first = NULL;
        uint64_t earliest = now;
        for (size_t i = 0; i < events->count; i++) {
            const uint64_t time = next_time(events, &events->rings[i]);
            first = time < earliest ? &events->rings[i] : first;
            earliest = time < earliest ? time : earliest;
        }
        if (!first)
            return;
        const void *record = word_at(events, first, 0);
        const size_t size = ((const struct perf_event_header *)record)->size;
        const uint64_t tail = first->control->data_tail;
        const size_t to_end = events->ring_bytes - tail % events->ring_bytes;
        if (size > to_end) {
            memcpy(events->record, record, to_end);
            memcpy(events->record + to_end, word_at(events, first, to_end), size - to_end);
            record = events->record;
        }
        take_record(events, stacks, record);
        __atomic_store_n(&first->control->data_tail, tail + size, __ATOMIC_RELEASE);
    }
}

void clock_events_close(struct clock_events *events)
{
    unmap_rings(events);
    for (size_t i = 0; i < events->count; i++)
        close(events->rings[i].fd);
    free(events->rings);
    free(events->record);
}
