/* SPDX-License-Identifier: MIT */
/* What include/perf_size.h and include/profile_api.h call: the sizes of calls and of objects. */
#include "collectors/runtime/runtime.h"

#include <errno.h>

#pragma GCC visibility push(default)
#define PERF_RUNTIME_DEFINES_SIZES
#include "include/perf_size.h"
#pragma GCC visibility pop

enum { OBJECT_BITS = 20, OBJECT_SLOTS = 1 << OBJECT_BITS, PROBES_MAX = 64, FORGOTTEN = 1 };

struct object {
    _Atomic uintptr_t address;    /* 0 for a slot never used, or FORGOTTEN */
    const volatile void *counter; /* or NULL, for `size` */
    size_t size;
    uint32_t width;
    bool is_for_next_call;
};

static _Atomic(struct object *) objects;

static struct object *object_table(void)
{
    struct object *table = objects;
    if (table)
        return table;
    const int saved_errno = errno;
    struct object *fresh = runtime_reserve(OBJECT_SLOTS * sizeof(*fresh));
    errno = saved_errno;
    return atomic_compare_exchange_strong(&objects, &table, fresh) ? fresh : table;
}

static struct object *probe_at(struct object *table, const volatile void *object, size_t probe)
{
    const uint64_t hash = (uint64_t)(uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15);
    return &table[((hash >> (64 - OBJECT_BITS)) + probe) % OBJECT_SLOTS];
}

static struct object *find_object(const volatile void *object)
{
    struct object *table = (uintptr_t)object > FORGOTTEN ? objects : NULL;
    for (size_t probe = 0; table && probe < PROBES_MAX; probe++) {
        struct object *slot = probe_at(table, object, probe);
        const uintptr_t held = atomic_load_explicit(&slot->address, memory_order_acquire);
        if (held == (uintptr_t)object || !held)
            return held ? slot : NULL;
    }
    return NULL;
}

/* NULL if the table is full there; that object's calls then have no size. */
static struct object *claim_object(const volatile void *object)
{
    struct object *found = find_object(object);
    struct object *table = found || (uintptr_t)object <= FORGOTTEN ? NULL : object_table();
    for (size_t probe = 0; table && probe < PROBES_MAX; probe++) {
        struct object *slot = probe_at(table, object, probe);
        uintptr_t held = slot->address;
        if (held <= FORGOTTEN &&
            atomic_compare_exchange_strong(&slot->address, &held, (uintptr_t)object))
            return slot;
    }
    return found;
}

static size_t size_of(const struct object *object)
{
    if (!object->counter)
        return object->size;
    switch (object->width) {
    case sizeof(uint8_t):
        return *(const volatile uint8_t *)object->counter;
    case sizeof(uint16_t):
        return *(const volatile uint16_t *)object->counter;
    case sizeof(uint32_t):
        return *(const volatile uint32_t *)object->counter;
    default:
        return (size_t) * (const volatile uint64_t *)object->counter;
    }
}

/* The top frame may be a caller's, if the function that states the size is not selected itself. */
static bool is_top_frame(const char *function_name)
{
    const struct frame *top = this_thread.top;
    if (!top->function || !function_name)
        return top->function != 0;
    struct function_state *state = &this_thread.recorder->functions[top->node->function];
    if (state->own_name != function_name &&
        this_process.functions[top->node->function].identifier_hash ==
            runtime_hash_identifier(function_name))
        state->own_name = function_name;
    return state->own_name == function_name;
}

/* A size may be stated before the thread's first selected call. */
static bool start_if_new(void)
{
    if (this_thread.busy != THREAD_NEW)
        return !this_thread.busy;
    const int saved_errno = errno;
    this_thread.busy = THREAD_OFF;
    plan_load();
    if (this_process.plan && this_process.plan->function_count && thread_start())
        this_thread.busy = 0;
    errno = saved_errno;
    return !this_thread.busy;
}

/* A negative count, as a size_t, is no size. */
static void state_size(size_t size, const char *function_name, bool is_for_next_call)
{
    const uint64_t stored = size <= SIZE_MAX / 2 ? (uint64_t)size + 1 : 0;
    if (is_for_next_call && start_if_new())
        this_thread.top[1].size = stored;
    else if (!this_thread.busy && is_top_frame(function_name))
        this_thread.top->size = stored;
}

void perf_runtime_size(size_t size, const char *function_name)
{
    state_size(size, function_name, false);
}

void perf_runtime_watch(const volatile void *object, const volatile void *counter,
                        size_t width_or_size, int is_for_next_call)
{
    struct object *slot = claim_object(object);
    if (!slot)
        return;
    slot->width = counter ? (uint32_t)width_or_size : 0;
    slot->size = width_or_size;
    slot->counter = counter;
    slot->is_for_next_call = is_for_next_call;
}

void perf_runtime_forget(const volatile void *object)
{
    struct object *slot = find_object(object);
    if (slot)
        slot->address = FORGOTTEN;
}

void perf_runtime_use(const volatile void *object, const size_t *new_size,
                      const char *function_name)
{
    struct object *slot = find_object(object);
    if (slot && new_size)
        slot->size = *new_size;
    if (slot || new_size)
        state_size(new_size ? *new_size : size_of(slot), function_name,
                   slot && slot->is_for_next_call);
}

size_t perf_runtime_current_size(void)
{
    return this_thread.busy || !this_thread.top->size ? 0 : (size_t)(this_thread.top->size - 1);
}
