/* Flags that set apart the headers which a compiler finds by itself, wherever it is installed. */
#ifndef PERF_INSTRUMENT_SHIM_SYSTEM_HEADERS_H
#define PERF_INSTRUMENT_SHIM_SYSTEM_HEADERS_H

#include "util/strlist.h"

/* Adds the folders that `report`, from `cc -E -v`, lists for <...>. Each ends in a slash. */
void system_headers_list(struct strlist *folders, const char *report);
/* Has the debug information name them as if they lay under /usr/include; see symbols/system.h. */
void system_headers_mark(struct strlist *argv, const struct strlist *folders);
/* Has gcc leave their functions uninstrumented. */
void system_headers_exclude(struct strlist *argv, const struct strlist *folders);

#endif
