/* SPDX-License-Identifier: MIT */
#include "collectors/runtime/counts/loops.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define OUTSIDE "[outside the timed loop]"

enum {
    HEAVY_COUNTS = 20000000, /* of blocks, which is some 20 ms */
    COUNTS_MAX = 1 << 24,    /* of counters that are not zero; only address space is taken */
    NS_PER_SECOND = 1000000000,
};

/* By module and counter. They do not come from malloc, whose state is the program's. */
struct count_list {
    struct loop_count *items;
    size_t count;
};

static struct {
    pthread_mutex_t lock;
    bool is_open, has_last, has_begun_case;
    _Atomic bool is_spoilt;
    struct loop_record record;
    uint64_t first_iterations; /* of the loop before this one, or 0 */
    struct count_list before, now, first;
} loops = {PTHREAD_MUTEX_INITIALIZER};

struct moment {
    uint64_t wall_ns, cpu_ns;
    long waits;
};

static _Thread_local struct {
    bool is_outside, is_in_loop, is_running;
    struct moment since;
    uint64_t spans, cpu_ns, waited_ns;
} self;

static uint64_t read_ns(clockid_t clock)
{
    struct timespec time = {0};
    loops_read_clock(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static struct moment now(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (struct moment){read_ns(CLOCK_MONOTONIC), read_ns(CLOCK_THREAD_CPUTIME_ID),
                           usage.ru_nvcsw};
}

void loops_step_out(void)
{
    if (self.is_running) {
        const struct moment end = now();
        const uint64_t wall_ns = end.wall_ns - self.since.wall_ns;
        const uint64_t cpu_ns = end.cpu_ns - self.since.cpu_ns;
        self.spans++;
        self.cpu_ns += cpu_ns;
        self.waited_ns += end.waits != self.since.waits && wall_ns > cpu_ns ? wall_ns - cpu_ns : 0;
    }
    if (!self.is_outside)
        perf_counts_begin_region(OUTSIDE);
    self.is_outside = true;
    self.is_running = false;
}

void loops_step_in(void)
{
    if (self.is_outside)
        perf_counts_end_region(OUTSIDE);
    self.is_outside = false;
    self.is_running = self.is_in_loop;
    if (self.is_running)
        self.since = now();
}

bool loops_are_running(void)
{
    return self.is_running;
}

static bool is_counted(const struct counts_ledger *ledger, size_t slot)
{
    const uint32_t tag = ledger->slots[slot].region;
    uint32_t region = tag && tag <= COUNTS_SLOTS ? tag - 1 : 0;
    for (; region && ledger->regions[region].parent < region;
         region = ledger->regions[region].parent)
        if (strncmp(ledger->regions[region].name, OUTSIDE, sizeof(OUTSIDE)) == 0)
            return false;
    return tag || !slot;
}

/* It reads the file, since a module may have been unloaded, and holes there cost no memory. */
static void read_module(struct count_list *out, uint64_t id, size_t bytes, const bool *counted)
{
    char name[NAME_MAX];
    snprintf(name, sizeof(name), COUNTS_MODULE_FILE "%016" PRIx64, id);
    const int fd = counts_open_file(name, 0);
    loops.is_spoilt = loops.is_spoilt || fd < 0;
    for (size_t page = 0; page < bytes && fd >= 0; page += COUNTS_STRIDE_BYTES) {
        uint64_t sums[COUNTS_PER_PAGE] = {0}, counts[COUNTS_PER_PAGE];
        for (size_t slot = 0; slot < COUNTS_SLOTS; slot++) {
            const off_t at = (off_t)(page + (slot + 1) * COUNTS_PAGE_BYTES);
            if (!counted[slot] || pread(fd, counts, sizeof(counts), at) != sizeof(counts))
                continue;
            for (size_t i = 0; i < COUNTS_PER_PAGE; i++)
                sums[i] += counts[i];
        }
        for (size_t i = 0; i < COUNTS_PER_PAGE && out->count < COUNTS_MAX; i++)
            if (sums[i])
                out->items[out->count++] =
                    (struct loop_count){id, page + i * sizeof(uint64_t), sums[i]};
    }
    if (fd >= 0)
        close(fd);
}

/* The module with the least id above `*id`. One that was loaded twice is thus read once. */
static bool find_next_module(uint64_t *id, size_t *bytes)
{
    const uint64_t last = *id;
    uint64_t other = 0;
    size_t other_bytes = 0;
    for (size_t i = 0; counts_describe_module(&other, &other_bytes, i); i++) {
        if (other > last && (*id == last || other < *id)) {
            *id = other;
            *bytes = other_bytes;
        }
    }
    return *id != last;
}

static bool clear_list(struct count_list *list)
{
    void *room = list->items ? list->items
                             : mmap(NULL, COUNTS_MAX * sizeof(*list->items), PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    *list = (struct count_list){room == MAP_FAILED ? NULL : room};
    loops.is_spoilt = loops.is_spoilt || !list->items;
    return list->items;
}

static void read_counts(struct count_list *out)
{
    const int saved = errno;
    bool counted[COUNTS_SLOTS];
    for (size_t slot = 0; slot < COUNTS_SLOTS; slot++)
        counted[slot] = is_counted(counts_ledger(), slot);
    uint64_t id = 0;
    size_t bytes = 0;
    for (const bool has_room = clear_list(out); has_room && find_next_module(&id, &bytes);)
        read_module(out, id, bytes, counted);
    errno = saved;
}

/* Takes away what `other` has of each counter: always, or only where that is all of it. */
static void subtract(struct count_list *list, const struct count_list *other, bool only_all)
{
    size_t kept = 0;
    for (size_t i = 0, j = 0; i < list->count; i++) {
        struct loop_count item = list->items[i];
        while (j < other->count &&
               (other->items[j].module != item.module ? other->items[j].module < item.module
                                                      : other->items[j].counter < item.counter))
            j++;
        if (j < other->count && other->items[j].module == item.module &&
            other->items[j].counter == item.counter &&
            (!only_all || other->items[j].count == item.count))
            item.count -= other->items[j].count;
        if (item.count)
            list->items[kept++] = item;
    }
    list->count = kept;
}

static void write_record(const struct loop_record *record, const struct loop_count *counts)
{
    const int saved = errno;
    const int fd = counts_open_file(LOOPS_FILE, O_CREAT | O_APPEND);
    const size_t bytes = record->count * sizeof(*counts);
    if (fd < 0 || write(fd, record, sizeof(*record)) != sizeof(*record) ||
        (bytes && write(fd, counts, bytes) != (ssize_t)bytes))
        counts_ledger()->has_failed = true;
    if (fd >= 0)
        close(fd);
    errno = saved;
}

void loops_begin_case(void)
{
    loops.record = (struct loop_record){.number = loops.record.number + loops.has_begun_case};
    loops.has_begun_case = true;
    loops.is_open = loops.has_last = self.is_in_loop = false;
    loops.first_iterations = 0;
    write_record(&loops.record, NULL);
}

void loops_open(void)
{
    pthread_mutex_lock(&loops.lock);
    if (!loops.is_open && !loops.has_last) {
        loops.record = (struct loop_record){.number = loops.record.number};
        loops.is_spoilt = false;
        read_counts(&loops.before);
    }
    loops.is_open = true;
    pthread_mutex_unlock(&loops.lock);
    self.is_in_loop = true;
    self.spans = self.cpu_ns = self.waited_ns = 0;
}

void loops_add_iterations(uint64_t iterations)
{
    pthread_mutex_lock(&loops.lock);
    loops.record.iterations += iterations;
    loops.record.threads++;
    pthread_mutex_unlock(&loops.lock);
}

bool loops_are_heavy(void)
{
    uint64_t sum = 0;
    pthread_mutex_lock(&loops.lock);
    read_counts(&loops.now);
    subtract(&loops.now, &loops.before, false);
    for (size_t i = 0; i < loops.now.count; i++)
        sum += loops.now.items[i].count;
    pthread_mutex_unlock(&loops.lock);
    return sum > HEAVY_COUNTS;
}

/* What ran exactly as often in the short loop belongs to the loop as a whole, not to an iteration.
 */
static void record_loop(void)
{
    struct loop_record *record = &loops.record;
    read_counts(&loops.now);
    subtract(&loops.now, &loops.before, false);
    if (loops.first_iterations && loops.first_iterations < record->iterations)
        subtract(&loops.now, &loops.first, true);
    loops.first_iterations = record->iterations;
    if (atomic_exchange(&counts_ledger()->lacks_slots, false) || loops.is_spoilt)
        record->iterations = 0;
    record->spans = self.spans;
    record->cpu_ns = self.cpu_ns;
    record->waited_ns = self.waited_ns;
    record->count = loops.now.count;
    write_record(record, loops.now.items);
    const struct count_list spare = loops.first;
    loops.first = loops.now;
    loops.now = spare;
}

void loops_close(bool is_last)
{
    pthread_mutex_lock(&loops.lock);
    if (loops.is_open && !loops.has_last)
        record_loop();
    loops.is_open = false;
    loops.has_last |= is_last;
    pthread_mutex_unlock(&loops.lock);
    self.is_in_loop = false;
}

void loops_spoil(void)
{
    loops.is_spoilt = true;
}

void loops_note_own_clock(void)
{
    pthread_mutex_lock(&loops.lock);
    loops.record.has_own_clock = true;
    pthread_mutex_unlock(&loops.lock);
}
