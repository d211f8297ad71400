/* SPDX-License-Identifier: MIT */
/*
 * Taking an allocation's call stack, and adding it to the ledger's tree. The unwinder is the
 * compiler's, linked in statically: it reads .eh_frame, and so needs no frame pointers.
 */
#include "collectors/runtime/memory/tracker.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "collectors/runtime/loaded.h"

enum {
    /* A process's first allocations are all taken, and then ever fewer, down to two in PERIOD_MAX.
     */
    ALLOCATIONS_PER_PERIOD = 2048,
    PERIOD_MAX = 1024,
    /* Of a stack, with those of a function that calls itself. */
    STEPS_MAX = 1024,
};

struct stack {
    uintptr_t functions[LEDGER_DEPTH_MAX]; /* the innermost first */
    size_t depth, steps;
    bool is_cut;
};

static _Unwind_Reason_Code add_function(struct _Unwind_Context *context, void *data)
{
    struct stack *stack = data;
    const uintptr_t function = _Unwind_GetRegionStart(context);
    if (stack->depth == LEDGER_DEPTH_MAX || ++stack->steps > STEPS_MAX) {
        stack->is_cut = true;
        return _URC_END_OF_STACK;
    }
    if (function && (!stack->depth || stack->functions[stack->depth - 1] != function))
        stack->functions[stack->depth++] = function;
    return _URC_NO_REASON;
}

/* Only the name and the bias are filled in. A new glibc finds them without taking a lock. */
static struct loaded_place find_object(uintptr_t address)
{
#ifdef DLFO_EH_SEGMENT_TYPE
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return (struct loaded_place){0};
    return (struct loaded_place){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
#else
    return loaded_find(address);
#endif
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3U;
    return hash;
}

static void write_path(char path[PATH_MAX], const char *name)
{
    size_t length = 0;
    if (*name != '/' && getcwd(path, PATH_MAX - 1)) {
        length = strlen(path);
        path[length++] = '/';
    }
    memcpy(path + length, name, strnlen(name, PATH_MAX - 1 - length));
}

/* By name, since after a dlclose another library may come to the same addresses. */
static uint32_t number_module(const char *loaded)
{
    if (!loaded)
        return LEDGER_MODULE_UNKNOWN;
    const char *name = *loaded ? loaded : tracker.program;
    const uint64_t key = hash_text(*name == '/' ? 1 : hash_text(1, tracker.program), name) | 1;
    for (uint32_t tries = 0; tries < LEDGER_MODULES_MAX; tries++) {
        const uint32_t number = ((uint32_t)(key >> 32) + tries) % LEDGER_MODULES_MAX;
        uint64_t *slot = &tracker.ledger->module_keys[number];
        uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);
        if (!found && __atomic_compare_exchange_n(slot, &found, key, false, __ATOMIC_RELAXED,
                                                  __ATOMIC_RELAXED)) {
            write_path(tracker.ledger->module_paths[number], name);
            return number;
        }
        if (found == key)
            return number;
    }
    return LEDGER_MODULE_UNKNOWN;
}

/* Returns 0 if the ledger is full. Two threads may add the same frame; the collector joins them. */
static uint32_t find_callee(uint32_t caller, uint32_t module, uint64_t address)
{
    struct ledger *ledger = tracker.ledger;
    uint32_t *first = &ledger->frames[caller].first_callee;
    for (uint32_t at = __atomic_load_n(first, __ATOMIC_ACQUIRE); at;
         at = ledger->frames[at].next_callee)
        if (ledger->frames[at].address == address && ledger->frames[at].module == module)
            return at;
    if (__atomic_load_n(&ledger->last_frame, __ATOMIC_RELAXED) >= LEDGER_FRAMES_MAX)
        return 0;
    const uint32_t number = __atomic_add_fetch(&ledger->last_frame, 1, __ATOMIC_RELAXED);
    if (number >= LEDGER_FRAMES_MAX)
        return 0;
    struct ledger_frame *frame = &ledger->frames[number];
    *frame = (struct ledger_frame){.address = address, .module = module, .caller = caller};
    while (!__atomic_compare_exchange_n(first, &frame->next_callee, number, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
    return number;
}

static struct ledger_frame *place_stack(const struct stack *stack)
{
    const char *own = find_object((uintptr_t)&tracker).name;
    const char *last = NULL;
    uint32_t module = LEDGER_MODULE_UNKNOWN;
    uint32_t frame = stack->is_cut ? find_callee(0, LEDGER_MODULE_CUT, 0) : 0;
    for (size_t i = stack->depth; i-- > 0;) {
        const struct loaded_place object = find_object(stack->functions[i]);
        if (object.name == own)
            continue;
        module = object.name == last ? module : number_module(object.name);
        last = object.name;
        const uint32_t callee =
            find_callee(frame, module, object.name ? stack->functions[i] - object.bias : 0);
        if (!callee)
            break;
        frame = callee;
    }
    return &tracker.ledger->frames[frame];
}

/* Half of the samples go by number and half by size, so that both are estimated well. */
static void tune_sampler(struct sampler *sampler, const struct ledger_account *account)
{
    const struct ledger_amount own =
        tracker_thread.tally_owner == account ? *tracker_thread.tally : (struct ledger_amount){0};
    const uint64_t allocations =
        own.allocations + __atomic_load_n(&account->allocations, __ATOMIC_RELAXED);
    const uint64_t bytes = own.bytes + __atomic_load_n(&account->bytes, __ATOMIC_RELAXED);
    const uint64_t period = 1 + allocations / ALLOCATIONS_PER_PERIOD;
    if (period == 1 || tracker.ledger->stacks == STACKS_ALL)
        return;
    /* Threads and processes that do the same work must not skip the same allocations. */
    if (sampler->miss == 0)
        sampler->random = (allocations + ((uint64_t)(account - tracker.ledger->accounts) << 40)) *
                          0x9e3779b97f4a7c15U;
    const float base = SAMPLER_SURE / (float)(period < PERIOD_MAX ? period : PERIOD_MAX);
    sampler->miss = SAMPLER_SURE - base;
    sampler->per_byte = base * (float)allocations / (float)(bytes + allocations);
}

void stack_record(const struct ledger_account *account, size_t size, float chance)
{
    const int saved_errno = errno;
    struct stack stack;
    stack.depth = stack.steps = 0;
    stack.is_cut = false;
    _Unwind_Backtrace(add_function, &stack);
    struct ledger_frame *frame = place_stack(&stack);

    struct ledger_amount *sum = &frame->certain;
    struct ledger_amount amount = {1, size};
    if (chance < SAMPLER_SURE) {
        const double weight = (double)SAMPLER_SURE / chance;
        sum = &frame->estimated;
        amount = (struct ledger_amount){(uint64_t)(weight * LEDGER_ESTIMATE_PARTS),
                                        (uint64_t)(weight * (double)size)};
    }
    __atomic_fetch_add(&sum->allocations, amount.allocations, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->bytes, amount.bytes, __ATOMIC_RELAXED);
    tune_sampler(&tracker_thread.sampler, account);
    errno = saved_errno;
}
