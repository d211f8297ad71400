/* Finding the compilers that a build may call, so that each gets a shim. */
#ifndef PERF_COMPLEXITY_COMPILERS_H
#define PERF_COMPLEXITY_COMPILERS_H

#include "util/supervise.h"

struct compilers {
    struct strlist names;   /* of the shims to make, each once */
    struct strlist targets; /* NAME=PATH, for those that stand for a path */
};

/*
 * Lists the usual compilers that are on `search`, a PATH, and those that the command names in its
 * arguments or its environment. Where it names one by a path, it is changed to name the shim.
 */
void compilers_redirect(struct compilers *out, struct supervised_command *command,
                        const char *search);
void compilers_free(struct compilers *compilers);

#endif
