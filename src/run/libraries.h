/* Making a job load the shared libraries that its build made, and no installed copies of them. */
#ifndef PERF_RUN_LIBRARIES_H
#define PERF_RUN_LIBRARIES_H

#include "util/supervise.h"

/*
 * The folders under `root` that hold shared libraries, joined by colons. Those that git tracks in
 * the user's folder `project` do not count. A folder is left out if it would be a guess: when
 * another has a different library of the same name, as a second build has.
 */
NEVER_NULL char *libraries_find_path(const char *root, const char *project);
/* Puts `path` into LD_LIBRARY_PATH: after the job's own value, or before the inherited one. */
void libraries_offer(struct strlist *env, const char *path);

/* A warning about the programs that the command names by a path and that would still load
 * an installed copy, or NULL. It runs nothing. */
char *libraries_find_unused(const struct supervised_command *command);

#endif
