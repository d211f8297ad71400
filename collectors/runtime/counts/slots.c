/* SPDX-License-Identifier: MIT */
/* Each thread counts into a slot of its own, and into another one while it is in a region. */
#include <asm/prctl.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "collectors/runtime/counts/runtime.h"

enum { NESTING_MAX = 64 };

struct thread {
    int32_t id; /* 0 until it has a slot */
    uint32_t region;
    size_t depth;
    struct {
        const char *name;
        uint32_t outer;
    } open[NESTING_MAX];
};

static _Thread_local struct thread self;

static bool is_gone(int32_t thread)
{
    return kill(thread, 0) < 0 && errno == ESRCH;
}

/* A slot is never given back, since a thread may be killed. The next one takes it over instead. */
static uintptr_t claim_slot(struct counts_slot *slots, uint32_t tag)
{
    for (uintptr_t i = 1; i < COUNTS_SLOTS; i++)
        if (slots[i].owner == self.id && slots[i].region == tag)
            return i;
    for (uintptr_t i = 1; i < COUNTS_SLOTS; i++) {
        int32_t owner = slots[i].owner;
        if ((!owner || (slots[i].region == tag && is_gone(owner))) &&
            atomic_compare_exchange_strong(&slots[i].owner, &owner, self.id)) {
            slots[i].region = tag;
            return i;
        }
    }
    return 0;
}

static void enter(uint32_t region)
{
    const int saved = errno;
    struct counts_ledger *ledger = counts_ledger();
    self.id = self.id ? self.id : (int32_t)syscall(SYS_gettid);
    self.region = region;
    const uintptr_t slot = claim_slot(ledger->slots, region + 1);
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, slot * COUNTS_PAGE_BYTES) < 0 || !slot)
        ledger->lacks_slots = true;
    errno = saved;
}

static void start_child(void)
{
    self.id = 0;
    enter(self.region);
    counts_start_sampling();
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_child);
}

void counts_ensure_slot(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!self.id)
        enter(0);
    pthread_once(&once, watch_forks);
}

static bool is_named(const struct counts_region *region, const char *name)
{
    return strncmp(region->name, name, sizeof(region->name) - 1) == 0;
}

/* Two threads may add the same one at once, which only costs a number. */
static uint32_t find_region(struct counts_ledger *ledger, uint32_t outer, const char *name)
{
    for (uint32_t at = outer; at; at = ledger->regions[at].parent)
        if (is_named(&ledger->regions[at], name))
            return outer;
    for (uint32_t i = 1; i < COUNTS_SLOTS; i++)
        if (ledger->is_region_ready[i] && ledger->regions[i].parent == outer &&
            is_named(&ledger->regions[i], name))
            return i;
    const uint32_t added =
        ledger->region_claims < COUNTS_SLOTS ? ++ledger->region_claims : COUNTS_SLOTS;
    if (added >= COUNTS_SLOTS) {
        ledger->lacks_slots = true;
        return outer;
    }
    ledger->regions[added].parent = outer;
    strncpy(ledger->regions[added].name, name, COUNTS_REGION_NAME_BYTES - 1);
    ledger->is_region_ready[added] = true;
    return added;
}

/* Deeper than NESTING_MAX, as in a recursion, calls are only paired by their number. */
void perf_counts_begin_region(const char *name)
{
    if (self.depth++ >= NESTING_MAX)
        return;
    self.open[self.depth - 1].name = name;
    self.open[self.depth - 1].outer = self.region;
    enter(find_region(counts_ledger(), self.region, name));
}

/* It also ends the inner regions that an exception or a longjmp has left open. */
void perf_counts_end_region(const char *name)
{
    if (self.depth > NESTING_MAX) {
        self.depth--;
        return;
    }
    for (size_t i = self.depth; i-- > 0;) {
        if (strcmp(self.open[i].name, name) == 0) {
            self.depth = i;
            enter(self.open[i].outer);
            return;
        }
    }
}

typedef void *thread_function(void *argument);
typedef int create_function(pthread_t *thread, const pthread_attr_t *attributes,
                            thread_function *function, void *argument);

struct launch {
    thread_function *function;
    void *argument;
    uint32_t region;
};

static void *start_thread(void *context)
{
    const struct launch launch = *(const struct launch *)context;
    enter(launch.region);
    free(context);
    return launch.function(launch.argument);
}

static int create_thread(create_function *create, pthread_t *thread,
                         const pthread_attr_t *attributes, thread_function *function,
                         void *argument)
{
    counts_ensure_slot();
    struct launch *launch = malloc(sizeof(*launch));
    if (!launch)
        return EAGAIN;
    *launch = (struct launch){function, argument, self.region};
    const int result = create(thread, attributes, start_thread, launch);
    if (result != 0)
        free(launch);
    return result;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,readability-*): the names are the linker's and
 * libc's */
#ifdef COUNTS_STATIC
create_function __real_pthread_create, __wrap_pthread_create;
#define REAL_CREATE __real_pthread_create
#define pthread_create __wrap_pthread_create
#else
static create_function *find_next_create(void)
{
    const void *symbol = dlsym(RTLD_NEXT, "pthread_create");
    create_function *next = NULL;
    memcpy(&next, &symbol, sizeof(next));
    return next;
}
#define REAL_CREATE find_next_create()
#endif

COUNTS_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                 thread_function *function, void *argument)
{
    return create_thread(REAL_CREATE, thread, attributes, function, argument);
}

/* glibc's own goes past pthread_create. Its result, an int, comes back in the same register. */
COUNTS_EXPORT int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    const int result = create_thread(REAL_CREATE, thread, NULL,
                                     (thread_function *)(void (*)(void))function, argument);
    return !result ? thrd_success : result == ENOMEM ? thrd_nomem : thrd_error;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*,readability-*) */
