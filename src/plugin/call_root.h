/*
 * The part of a call tree that a user names: a function, or a path of direct calls that may start
 * at any depth, written main/parse, main;parse or main > parse. Each name is taken exactly if the
 * tree has it, and otherwise as symbol_matches reads it.
 */
#ifndef PERF_PLUGIN_CALL_ROOT_H
#define PERF_PLUGIN_CALL_ROOT_H

#include "profile/profile.h"

/* For each node, whether `path` ends there; NULL if it ends nowhere. The caller frees the array. */
bool *call_root_find(const struct call_tree *tree, const char *path);

/* The error for a path that none of the profiles has, with the nearest names. */
int call_root_refuse(const char *option, const char *path, const struct profile *profiles,
                     size_t count);

/*
 * Makes the outermost calls of `path`, merged, the root of each tree and of its single calls, and
 * drops the profiles that lack it. If all do, that is an error, and nothing changes.
 */
int call_root_apply(struct profile_list *profiles, const char *path);

#endif
