/* SPDX-License-Identifier: MIT */
/* The modules that a process has loaded: the program and its libraries. It suits glibc and musl. */
#ifndef PERF_RUNTIME_LOADED_H
#define PERF_RUNTIME_LOADED_H

#include <link.h>
#include <stdint.h>
#include <sys/auxv.h>

/* The module's path, or "" for the program, which musl names by a path that may be relative. */
static inline const char *loaded_name(const struct dl_phdr_info *module)
{
    return (uintptr_t)module->dlpi_phdr == getauxval(AT_PHDR) ? "" : module->dlpi_name;
}

struct loaded_place {
    const char *name;     /* as loaded_name gives it, or NULL if no module holds the address */
    uintptr_t bias;       /* what was added to the addresses in the module's file */
    uintptr_t start, end; /* of the segment around the address */
};

static inline int loaded_match_segment(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct loaded_place *place = data;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && place->start - start < segment->p_memsz) {
            *place = (struct loaded_place){loaded_name(module), module->dlpi_addr, start,
                                           start + segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

static inline struct loaded_place loaded_find(uintptr_t address)
{
    struct loaded_place place = {.start = address};
    dl_iterate_phdr(loaded_match_segment, &place);
    return place;
}

#endif
