/* The layout of one ELF object, which is a whole file or a member of an archive. */
#ifndef PERF_SYMBOLS_LAYOUT_OBJECT_H
#define PERF_SYMBOLS_LAYOUT_OBJECT_H

#include <gelf.h>

#include "symbols/layout.h"

/* Adds its sections and symbols, but not its headers and padding. False if it is damaged. */
bool layout_add_object(struct layout *layout, Elf *elf, const char *marker);
/* Adds bytes that have no symbol. */
void layout_add_bytes(struct layout *layout, enum layout_kind kind, const char *section,
                      uint64_t bytes);

#endif
