/*
 * Which functions are measured. The selection grows as modules (programs and libraries) come to
 * light, and a function keeps its number, by which the plan and the runtime know it.
 */
#ifndef PERF_COMPLEXITY_SELECTION_H
#define PERF_COMPLEXITY_SELECTION_H

#include "collectors/complexity/options.h"
#include "collectors/runtime/layout.h"
#include "util/buffer.h"
#include "util/names.h"

struct selected_function {
    char *name;
    char *source; /* or NULL */
};

struct selection {
    const struct complexity_options *options;
    struct selected_function *functions;
    size_t function_count, function_capacity;
    size_t instrumented_modules;
    char *stripped_module; /* one that calls the hooks but has lost its symbols, or NULL */

    struct names paths, keys;
    struct names candidates;                  /* every name that a pattern could have meant */
    struct buffer modules, symbols, settings; /* the three arrays of the plan */
};

/* Checks the options. Free the selection whatever the result. */
int selection_init(struct selection *selection, const struct complexity_options *options);
void selection_free(struct selection *selection);

/* Returns whether the module brought symbols to measure. One that cannot be read brings none. */
bool selection_add_module(struct selection *selection, const char *path);
/* Adds every instrumented module under a folder. */
void selection_add_folder(struct selection *selection, const char *folder);

/* Why a name in the options cannot be honoured, with the nearest symbols; NULL if all match. */
char *selection_find_fault(const struct selection *selection);

/* `plan` needs only its clock; the rest is filled in. */
int selection_write_plan(struct runtime_plan *plan, const struct selection *selection,
                         const char *folder);

#endif
