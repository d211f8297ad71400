/* SPDX-License-Identifier: MIT */
/* From a function's address to its number in the plan, looked up once and then remembered. */
#include "collectors/runtime/runtime.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collectors/runtime/loaded.h"

/* No user address has this bit; with no address beside it, it marks a slot that is being filled. */
#define SELECTED ((uintptr_t)1 << (sizeof(uintptr_t) * CHAR_BIT - 1))

enum { PROBES_MAX = 256, REPORTED_MAX = 256 };

_Atomic uintptr_t known_addresses[ADDRESS_SLOTS];
static int32_t known_numbers[ADDRESS_SLOTS];

bool selection_recall(int32_t *number, uintptr_t function)
{
    for (size_t probe = 0; probe < PROBES_MAX; probe++) {
        const size_t slot = (address_slot(function) + probe) % ADDRESS_SLOTS;
        const uintptr_t held = atomic_load_explicit(&known_addresses[slot], memory_order_acquire);
        if (!held)
            break;
        if ((held & ~SELECTED) == function) {
            *number = held & SELECTED ? known_numbers[slot] : NOT_SELECTED;
            return true;
        }
    }
    return false;
}

void selection_remember(uintptr_t function, int32_t number)
{
    for (size_t probe = 0; probe < PROBES_MAX; probe++) {
        const size_t slot = (address_slot(function) + probe) % ADDRESS_SLOTS;
        uintptr_t empty = 0;
        if (atomic_compare_exchange_strong(&known_addresses[slot], &empty, SELECTED)) {
            known_numbers[slot] = number;
            atomic_store(&known_addresses[slot],
                         number == NOT_SELECTED ? function : function | SELECTED);
            return;
        }
    }
}

void selection_forget_all(void)
{
    for (size_t slot = 0; slot < ADDRESS_SLOTS; slot++)
        if (atomic_load_explicit(&known_addresses[slot], memory_order_relaxed))
            atomic_store(&known_addresses[slot], 0);
}

struct place {
    uintptr_t function;
    uint64_t address; /* as in the module's file */
    uint64_t identity;
    const char *path;
};

static size_t round_up(size_t length, size_t alignment)
{
    return (length + alignment - 1) / alignment * alignment;
}

/* As `identity` in src/symbols/module.h. */
static uint64_t identify(const struct dl_phdr_info *module)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const size_t alignment = segment->p_align == 8 ? 8 : 4;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const char *notes = (const char *)(module->dlpi_addr + segment->p_vaddr);
        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            const size_t content = round_up(at + sizeof(*note) + note->n_namesz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                memcmp(note + 1, "GNU", 4) == 0)
                return runtime_hash(notes + content, note->n_descsz);
            at = round_up(content + note->n_descsz, alignment);
        }
    }
    return runtime_hash(module->dlpi_phdr, module->dlpi_phnum * sizeof(ElfW(Phdr)));
}

static int look_in_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct place *place = context;
    (void)size;
    place->address = place->function - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && place->address - segment->p_vaddr < segment->p_memsz) {
            place->identity = identify(module);
            place->path = loaded_name(module);
            return 1;
        }
    }
    return 0;
}

static bool is_first_report(uint64_t identity)
{
    static _Atomic uint64_t reported[REPORTED_MAX];
    for (size_t i = 0; i < REPORTED_MAX; i++) {
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&reported[i], &held, identity) || held == identity)
            return held == 0;
    }
    return true;
}

/* perf then reads its symbols, and repeats the run if it has any that are wanted. */
static void report_module(const struct place *place)
{
    char path[PATH_MAX];
    char list[PATH_MAX];
    if (!is_first_report(place->identity) ||
        !realpath(*place->path ? place->path : "/proc/self/exe", path))
        return;
    snprintf(list, sizeof(list), "%s/" RUNTIME_MODULES_FILE, plan_folder());
    const int fd = open(list, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd >= 0) {
        const ssize_t written = write(fd, path, strlen(path) + 1);
        (void)written; /* the program must go on in any case */
        close(fd);
    }
}

static int compare_addresses(const void *address, const void *symbol)
{
    const uint64_t wanted = *(const uint64_t *)address;
    const uint64_t held = ((const struct runtime_symbol *)symbol)->address;
    return (wanted > held) - (wanted < held);
}

static int32_t look_up(const struct runtime_plan *plan, uintptr_t function)
{
    const struct runtime_module *modules = (const void *)(plan + 1);
    const struct runtime_symbol *symbols = (const void *)(modules + plan->module_count);
    struct place place = {.function = function};
    if (!dl_iterate_phdr(look_in_module, &place))
        return NOT_SELECTED;
    for (size_t i = 0; i < plan->module_count; i++) {
        if (modules[i].identity != place.identity)
            continue;
        const struct runtime_symbol *symbol =
            bsearch(&place.address, symbols + modules[i].first_symbol, modules[i].symbol_count,
                    sizeof(*symbol), compare_addresses);
        return symbol ? (int32_t)symbol->function : NOT_SELECTED;
    }
    report_module(&place);
    return NOT_SELECTED;
}

int32_t selection_resolve(uintptr_t function)
{
    int32_t number = NOT_SELECTED;
    if (selection_recall(&number, function))
        return number;
    plan_load();
    if (this_process.plan)
        number = look_up(this_process.plan, function);
    selection_remember(function, number);
    return number;
}
