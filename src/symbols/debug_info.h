/* What DWARF adds to a module's symbols. */
#ifndef PERF_SYMBOLS_DEBUG_INFO_H
#define PERF_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "symbols/module.h"

/* Sets the sources that it can and fills `inlined`. What is absent or damaged is passed over. */
void debug_info_read(struct module *module, Elf *elf);

/* An attribute's text, or NULL. */
const char *debug_info_text(Dwarf_Die *die, unsigned attribute_name);
/* The path of a unit's file, without "." and ".."; NULL for NULL. The caller frees it. */
char *debug_info_path(Dwarf_Die *unit, const char *file);
/* The file that declares it, or NULL; and the unit whose folder that name starts from. */
const char *debug_info_file(Dwarf_Die *unit, Dwarf_Die *die);

#endif
