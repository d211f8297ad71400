/* Turning the stacks of a run's ledger into a call tree of bytes. */
#ifndef PERF_COLLECTORS_MEMORY_TREE_H
#define PERF_COLLECTORS_MEMORY_TREE_H

#include "collectors/runtime/memory/ledger.h"
#include "profile/profile.h"
#include "util/names.h"

/* The names of the functions on the stacks. Start from a zeroed one, and set `wrappers`. */
struct function_names {
    const struct strlist *wrappers;
    struct names paths;
    struct function_file *files; /* one for each path */
    size_t file_count, file_capacity;
};

void function_names_free(struct function_names *names);

/*
 * Adds to the profile's tree, scaling the estimates so that the run adds exactly `total`. A node's
 * calls are its own allocations until memory_tree_finish.
 */
void memory_tree_add(struct profile *profile, struct function_names *names,
                     const struct ledger *ledger, struct ledger_amount total);
/* Makes it the tree of one mean run, in which a node's calls are all allocations in and below it.
 */
void memory_tree_finish(struct call_tree *tree, size_t runs);

#endif
