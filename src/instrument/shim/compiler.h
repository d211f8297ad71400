/* The real compiler behind a shim. */
#ifndef PERF_INSTRUMENT_SHIM_COMPILER_H
#define PERF_INSTRUMENT_SHIM_COMPILER_H

#include "util/strlist.h"

struct compiler {
    char *path;
    char *shims; /* the folder of the link that was run */
};

enum compiler_family {
    COMPILER_OTHER, /* it rejects gcc's exclusion lists */
    COMPILER_GCC,
    COMPILER_GXX, /* it takes even .c files for C++ */
};

/*
 * `name` is the shim's argv[0]. This also takes the shims off PATH, so that a compiler which is
 * itself a wrapper, as ccache's links are, does not come back to them. Free `out` in either case.
 */
int compiler_find(struct compiler *out, const char *name);
/* Asks the compiler, once for each build: its name says little. */
enum compiler_family compiler_family(const struct compiler *compiler);
/* The assembler that it would call. The caller frees it. */
char *compiler_assembler(const struct compiler *compiler);
/* What it says, under -v, of where a call with these arguments finds headers. The caller frees it.
 */
char *compiler_search_report(const struct compiler *compiler, const struct strlist *arguments);
void compiler_free(struct compiler *compiler);

#endif
