/* The source line of many addresses in one module, with the chain of functions inlined at each. */
#ifndef PERF_SYMBOLS_CODE_SCOPES_H
#define PERF_SYMBOLS_CODE_SCOPES_H

#include <libelf.h>

#include "util/names.h"

#define NO_CODE_SCOPE UINT32_MAX

struct code_position {
    uint32_t file; /* in `files` */
    uint32_t line; /* or 0 */
};

/* A function, or one place where it was inlined. */
struct code_scope {
    uint32_t parent;           /* the scope that it was inlined into, or NO_CODE_SCOPE */
    uint32_t function;         /* in `functions` */
    struct code_position call; /* where it was inlined; for a function of its own, its heading */
};

struct code_address {
    uint64_t address; /* as in the file */
    uint32_t scope;   /* or NO_CODE_SCOPE */
    struct code_position position;
};

struct code_scopes {
    struct names files;       /* absolute where the debug information allows; the first is "" */
    struct names functions;   /* demangled */
    struct code_scope *items; /* a parent comes before its children */
    size_t count, capacity;
};

/* Fills in `addresses`, which ascend. What the debug information lacks is left unknown. */
void code_scopes_read(struct code_scopes *out, struct code_address *addresses, size_t count,
                      Elf *elf);
void code_scopes_free(struct code_scopes *scopes);

#endif
