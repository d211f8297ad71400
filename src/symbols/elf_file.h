/* An open ELF program or shared library, and its symbol tables. */
#ifndef PERF_SYMBOLS_ELF_FILE_H
#define PERF_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "symbols/module.h"

/* A section of fixed-size entries that have names. One that is absent has no entries. */
struct elf_table {
    Elf_Data *data;
    size_t strings; /* the section that holds the names */
    int count;
};

struct elf_file {
    int fd;
    Elf *elf;
    GElf_Ehdr header;
    struct elf_table symbols, dynamic_symbols, dynamic;
};

/*
 * Returns NULL, or why the file is of no use. It leaves the error message alone, since probing
 * other files is no error. Close the file in either case.
 */
const char *elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
/* NULL if there is none. */
Elf_Scn *elf_find_section(GElf_Shdr *header, Elf *elf, const char *name);
/* For a file whose `elf` and `header` the caller has set. False if it is damaged. */
bool elf_file_find_tables(struct elf_file *file);

/* Reads an entry and returns its name, or NULL if it is damaged. */
const char *elf_file_symbol(GElf_Sym *entry, const struct elf_file *file,
                            const struct elf_table *table, int index);
/* Of the names of one address, that with the lowest rank is the one to show. */
unsigned elf_symbol_rank(const GElf_Sym *entry, const char *name);
/* Whether the name of an STT_FILE symbol is that of a source file. */
bool elf_names_source(const char *file);
struct module_traits elf_file_traits(const struct elf_file *file);
/* As in `struct module`. */
uint64_t elf_file_identity(const struct elf_file *file);

#endif
