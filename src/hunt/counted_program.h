/* A counted program as a hunt sees it: one row of counters, each with its cost and its line. */
#ifndef PERF_HUNT_COUNTED_PROGRAM_H
#define PERF_HUNT_COUNTED_PROGRAM_H

#include "collectors/runtime/hunt/protocol.h"
#include "counts/counted_run.h"

struct counter {
    double weight;       /* instructions for each count */
    uint32_t file, line; /* the first line of the project that it counts; or line 0 */
    uint32_t function;
};

struct counted_program {
    const char *folder; /* the project's, in its checkout */
    struct counted_run map;
    size_t *starts; /* each module's first counter, and then the number of all */
    struct counter *counters;
    size_t count;
    struct names files, functions; /* the files are relative to `folder` */
    struct counter **records;      /* the line of each record of each module */
};

/* A counter that is not zero. */
struct hit {
    uint32_t counter;
    uint64_t count;
};

/* By counter. */
struct hits {
    struct hit *items;
    size_t count, capacity;
};

/* Its strings are owned, and are NULL where they are unknown. */
struct source_place {
    char *function, *file;
    uint32_t line;
};

/* Reads the modules that have run with `counts` as their folder. Free `out` whatever the result. */
int counted_program_read(struct counted_program *out, const char *counts, const char *folder);
void counted_program_free(struct counted_program *program);

uint64_t hits_count_of(const struct hits *hits, uint32_t counter);

/* The costliest line of the chosen counters, in the function that holds their loop. */
void counted_program_blame(struct source_place *out, const struct counted_program *program,
                           const struct hits *hits, const bool *is_chosen);
/* The project's innermost line in a crash; after an overflow of the stack, one that recurs. */
void counted_program_place_crash(struct source_place *out, const struct counted_program *program,
                                 const struct hunt_notes *notes);
/* The number of the project's lines that the chosen counters count; with NULL, of all. */
size_t counted_program_count_lines(const struct counted_program *program, const bool *is_chosen);
bool source_place_equal(const struct source_place *left, const struct source_place *right);
void source_place_free(struct source_place *place);

#endif
