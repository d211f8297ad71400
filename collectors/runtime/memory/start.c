/* SPDX-License-Identifier: MIT */
/* Finding the allocator and the ledger, and noticing a program that cannot be measured. */
#include "collectors/runtime/memory/tracker.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct tracker tracker;
struct allocator next_allocator;
_Thread_local struct tracker_thread tracker_thread;

#pragma GCC visibility push(default)
extern void __asan_init(void) __attribute__((weak));
extern void __hwasan_init(void) __attribute__((weak));
extern void __lsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
#pragma GCC visibility pop

static bool has_sanitizer(void)
{
    return __asan_init || __hwasan_init || __lsan_init || __msan_init || __tsan_init;
}

void tracker_find_next(void *function, const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    memcpy(function, &symbol, sizeof(symbol));
    /* The program must not find our error. The second call frees its text. */
    if (!symbol && dlerror())
        dlerror();
}

void tracker_report_gap(enum ledger_gap gap, const char *program)
{
    if (!tracker.ledger || __atomic_exchange_n(&tracker.ledger->has_gap[gap], 1, __ATOMIC_RELAXED))
        return;
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;
    memcpy(tracker.ledger->gap_programs[gap], name, strnlen(name, NAME_MAX));
}

static void find_allocator(void)
{
    tracker_find_next(&next_allocator.free, "free");
    tracker_find_next(&next_allocator.malloc, "malloc");
    tracker_find_next(&next_allocator.calloc, "calloc");
    tracker_find_next(&next_allocator.realloc, "realloc");
    tracker_find_next(&next_allocator.posix_memalign, "posix_memalign");
    tracker_find_next(&next_allocator.aligned_alloc, "aligned_alloc");
    tracker_find_next(&next_allocator.memalign, "memalign");
    tracker_find_next(&next_allocator.valloc, "valloc");
    tracker_find_next(&next_allocator.pvalloc, "pvalloc");
}

static void open_ledger(void)
{
    const char *path = getenv(LEDGER_VARIABLE);
    const int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct stat status;
    struct ledger *ledger = MAP_FAILED;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof(*ledger))
        ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ledger == MAP_FAILED) {
        const uint32_t yes = 1;
        (void)!pwrite(fd, &yes, sizeof(yes), offsetof(struct ledger, has_gap[GAP_NO_ROOM]));
    } else {
        /* Reading ahead would fill the page cache with the file's holes. */
        madvise(ledger, sizeof(*ledger), MADV_RANDOM);
        madvise(ledger, sizeof(*ledger), MADV_DONTDUMP);
        (void)!readlink("/proc/self/exe", tracker.program, sizeof(tracker.program) - 1);
        __atomic_fetch_add(&ledger->programs, 1, __ATOMIC_RELAXED);
        tracker.takes_stacks = ledger->stacks != STACKS_NONE;
        tracker.ledger = ledger;
    }
    close(fd);
}

static void make_heap(void)
{
    struct heap *heap = mmap(NULL, sizeof(*heap), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (heap == MAP_FAILED || madvise(heap, sizeof(*heap), MADV_WIPEONFORK) < 0) {
        tracker_report_gap(GAP_NO_ROOM, tracker.program);
        return;
    }
    madvise(heap, sizeof(*heap), MADV_NOHUGEPAGE);
    tracker.heap = heap;
}

/* Making a thread allocates, so there is only one as yet. */
void tracker_start(void)
{
    if (tracker_thread.is_busy)
        return;
    const int saved_errno = errno;
    tracker_thread.is_busy = true;
    if (!next_allocator.malloc) {
        find_allocator();
        operators_find_next();
        exec_find_next();
    }
    /* Before libc's own start there is no environment; a sanitizer may be half started. */
    tracker.is_started = environ || has_sanitizer();
    if (environ && !has_sanitizer())
        open_ledger();
    if (tracker.ledger)
        make_heap();
    tracker_thread.is_busy = false;
    errno = saved_errno;
}

/* A malloc in the program comes before ours. One that passes its calls on does no harm. */
static bool is_reached_by_malloc(void)
{
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    tracker_thread.was_called_busy = false;
    void *block = allocate(1);
    const bool is_reached = tracker_thread.was_called_busy;
    release(block);
    return is_reached;
}

__attribute__((constructor)) static void check_program(void)
{
    const int saved_errno = errno;
    tracker_ensure_started();
    tracker_thread.is_busy = true;
    if (has_sanitizer()) {
        open_ledger();
        tracker_report_gap(GAP_SANITIZER, tracker.program);
    } else if (tracker.ledger && !is_reached_by_malloc()) {
        tracker_report_gap(GAP_OWN_ALLOCATOR, tracker.program);
    }
    tracker_thread.is_busy = false;
    errno = saved_errno;
}
