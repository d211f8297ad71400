/* Response files: an argument @FILE stands for the arguments in FILE, quoted as gcc has it. */
#ifndef PERF_INSTRUMENT_SHIM_RESPONSE_H
#define PERF_INSTRUMENT_SHIM_RESPONSE_H

#include "util/strlist.h"

/* Adds `arguments` with the files put in, and returns whether there was any. */
bool response_expand(struct strlist *out, const struct strlist *arguments);
/* Adds one argument that stands for `arguments`, in this process and those that it starts. */
int response_pack(struct strlist *out, const struct strlist *arguments);

#endif
