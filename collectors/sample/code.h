/*
 * The code that samples have met: the mapped files, and the addresses in them. Files stay open, so
 * that they can be named after the command has removed them. Start from `{0}`.
 */
#ifndef PERF_SAMPLE_CODE_H
#define PERF_SAMPLE_CODE_H

#include <elfutils/libdw.h>

#include "symbols/elf_file.h"
#include "util/names.h"

struct code_file {
    char *path;
    struct elf_file file; /* its `elf` is NULL if it cannot be read */
    void *image;          /* the bytes of the vDSO, which has no file */
    Dwarf_CFI *unwinding; /* or NULL */
};

struct code_site {
    uint32_t file;
    uint64_t address;   /* as in the file */
    Dwarf_Frame *frame; /* how to find its caller; or NULL */
};

struct code {
    struct names file_keys, site_keys;
    struct code_file *files;
    size_t file_count, file_capacity;
    struct code_site *sites;
    size_t site_count, site_capacity;
};

/* The number of a file, given the path that the kernel has for a mapping. */
uint32_t code_add_file(struct code *code, const char *path);
/* The number of the site that lies `offset` bytes into a file. */
uint32_t code_add_site(struct code *code, uint32_t file, uint64_t offset);
void code_free(struct code *code);

#endif
