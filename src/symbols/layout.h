/* Where the bytes of an ELF file go: a program, a shared library, an object or a static archive. */
#ifndef PERF_SYMBOLS_LAYOUT_H
#define PERF_SYMBOLS_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

#include "util/names.h"

/* The first three are the columns of binutils' size. */
enum layout_kind { LAYOUT_TEXT, LAYOUT_DATA, LAYOUT_BSS, LAYOUT_UNLOADED, LAYOUT_KINDS };

#define LAYOUT_NONE UINT32_MAX

/* Bytes that belong to no other part. Names are numbers in the layout's `names`. */
struct layout_part {
    enum layout_kind kind;
    uint32_t section;
    uint32_t symbol; /* demangled; or LAYOUT_NONE for the bytes that no symbol covers */
    uint32_t source; /* the file of a static symbol, without its folder; or LAYOUT_NONE */
    uint64_t bytes;
};

/* The parts other than LAYOUT_BSS add up to `file_bytes`. Several may have the same names. */
struct layout {
    uint64_t file_bytes;
    bool is_elf;          /* otherwise there are no parts */
    bool is_thin_archive; /* which only names its members, and so is not ELF */
    bool is_stripped;
    bool loads_marker;
    struct names names;
    struct layout_part *parts;
    size_t count, capacity;
};

/*
 * Reads a regular file, and notes whether a loaded section holds the text `marker`. The error
 * gives only the cause. Free `out` whatever the result.
 */
int layout_read(struct layout *out, const char *path, const char *marker);
void layout_free(struct layout *layout);

#endif
