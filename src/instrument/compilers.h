/* Finding the compilers that a build may call, so that each gets a shim. */
#ifndef PERF_INSTRUMENT_COMPILERS_H
#define PERF_INSTRUMENT_COMPILERS_H

#include "util/supervise.h"

struct compilers {
    struct strlist names;   /* of the shims to make, each once */
    struct strlist targets; /* NAME=PATH, for those that stand for a path */
};

/* The PATH that a command with this environment added would get. */
NEVER_NULL const char *compilers_search_path(const struct strlist *env);
/* Lists the usual compilers that are on `search`, a PATH. */
void compilers_list(struct compilers *out, const char *search);
/* Adds the usual compilers that the arguments name, bare or by an absolute path. */
void compilers_list_named(struct strlist *names, const struct supervised_command *command);
/*
 * Lists the usual compilers on `search`, and any that the command's arguments or environment name.
 * Where it names one by a path, it is changed to name the shim.
 */
void compilers_redirect(struct compilers *out, struct supervised_command *command,
                        const char *search);
void compilers_free(struct compilers *compilers);

#endif
