/* What DWARF adds to a module's symbols. */
#ifndef PERF_SYMBOLS_DEBUG_INFO_H
#define PERF_SYMBOLS_DEBUG_INFO_H

#include <libelf.h>

#include "symbols/module.h"

/* Sets the sources that it can and fills `inlined`. What is absent or damaged is passed over. */
void debug_info_read(struct module *module, Elf *elf);

#endif
