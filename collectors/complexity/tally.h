/* What the runs have recorded so far, read from the runtime's arenas. Costs are in the clock's
 * unit: nanoseconds or instructions. */
#ifndef PERF_COMPLEXITY_TALLY_H
#define PERF_COMPLEXITY_TALLY_H

#include "collectors/complexity/pool.h"
#include "collectors/runtime/layout.h"
#include "profile/call_tree.h"

struct function_tally {
    struct pool sized, unsized;  /* calls that stated a size, and the others */
    struct series totals, calls; /* for each run; they have samples alone */
    struct series means, worsts; /* for each run and power of two of its own sizes, likewise */
    double elapsed, overhead;    /* over a sample of its calls: their own, and nested hooks' */
    double unfinished;
};

/* Functions go by their numbers in the plan, which are also their names in the tree. */
struct tally {
    struct function_tally *functions;
    size_t function_count, function_capacity;
    struct call_tree tree; /* summed over all runs */
    double timed_call_cost;
    double hook_cost;    /* of the calls that have a caller in the tree, as it was subtracted */
    double nested_calls; /* how many of those there were */
    double stray_calls;
    bool was_full;
    struct random random;
};

struct tallied_run {
    const struct runtime_plan *plan;
    double ticks_per_unit;
    bool has_size;
    double size;
    bool is_complete; /* otherwise its totals mean nothing */
};

/* Adds the arenas in `folder`. Returns whether they held a call, or a negative code. */
int tally_add_run(struct tally *tally, const char *folder, const struct tallied_run *run);
void tally_free(struct tally *tally);

#endif
