/* The name of a function in the debug information. */
#ifndef PERF_SYMBOLS_DEBUG_NAME_H
#define PERF_SYMBOLS_DEBUG_NAME_H

#include <elfutils/libdw.h>

#include "util/alloc.h"

#define DEBUG_NAME_LAMBDA "{lambda}"

/* The entry that declares it, which all its inlined copies and clones share. */
Dwarf_Die debug_name_declaration(Dwarf_Die *die);
/*
 * Demangled. gcc writes no mangled name for what other files cannot call, which is then named by
 * what encloses it. Lambdas have no number, as that would change when another is added.
 */
NEVER_NULL char *debug_name_of(Dwarf_Die *die);

#endif
