/* The names of the functions on allocations' stacks. Start from a zeroed one, and set `wrappers`.
 */
#ifndef PERF_COLLECTORS_MEMORY_FUNCTIONS_H
#define PERF_COLLECTORS_MEMORY_FUNCTIONS_H

#include "util/names.h"

struct function_names {
    const struct strlist *wrappers;
    struct names paths;
    struct function_file *files; /* one for each path */
    size_t file_count, file_capacity;
};

struct function_name {
    const char *text;  /* lasts as long as the names do */
    bool is_passed_on; /* what it allocates is its caller's: a wrapper, or the standard library */
    bool is_stripped;  /* a function of the user's that has no name */
};

/* The function that starts at `address` in the file. Each file is read once. */
struct function_name function_names_find(struct function_names *names, const char *path,
                                         uint64_t address);
void function_names_free(struct function_names *names);

#endif
