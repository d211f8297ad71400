/*
 * One job in one built workspace, run by run. The caller decides the order of the runs:
 *
 *     measurement_begin, then measurement_set_up and measurement_run as needed, then
 * measurement_end
 *
 * Sizes are named by their place in the job's ascending list; a job without sizes has the one
 * place 0. A failure becomes the profile's outcome and closes that size and all larger ones.
 */
#ifndef PERF_RUN_MEASUREMENT_H
#define PERF_RUN_MEASUREMENT_H

#include "run/ctest.h"
#include "run/job.h"
#include "run/run_context.h"

/* What lasts from a job's first setup in a workspace to its last run there. */
struct job_state {
    struct keepers keepers;  /* of what the setups have left running */
    char *library_path;      /* the build's folders with shared libraries; NULL before the search */
    char *inputs;            /* a temporary folder with the pattern at each size; or NULL */
    struct ctest_list tests; /* for a test's job, once its fixtures are set up */
    bool floods_stderr;
};

/* Ends what the setups have left running. */
void job_state_end(struct job_state *state);

struct measurement {
    const struct run_context *context;
    const struct job *job;
    struct collection collection;
    char *scratch;
    struct job_state *state; /* `own_state`, unless the caller puts one here that lasts longer */
    struct job_state own_state;
    size_t round_count; /* the runs at the largest size, with the warm-up */
    size_t open_sizes;  /* the places below this one may still be run */
};

/* Results go into `profile`. After success, measurement_end must follow. */
int measurement_begin(struct measurement *out, struct profile *profile,
                      const struct run_context *context, const struct job *job, const char *folder);
int measurement_set_up(struct measurement *measurement, size_t place);
/* Repeats a run that was paused. Runs one that failed once more, to get its discarded output. */
int measurement_run(struct measurement *measurement, size_t place, bool is_warmup);
/* The job's command at one size, with another file as its input. Free `out` whatever the result. */
int measurement_plan_run(struct supervised_command *out, const struct measurement *measurement,
                         const char *input, size_t place);
/* Writes the job's pattern at this size, once. Sets `out` to its input's path, or NULL for none. */
int measurement_find_input(char **out, const struct measurement *measurement, size_t place);
/* Returns `result`, that of the runs, if it is an error. */
int measurement_end(struct measurement *measurement, int result);

/* A warning if the job's program still would not load a library that was built in `folder`; or
 * NULL. */
char *job_find_unused_library(const struct job *job, const struct run_context *context,
                              const char *folder);

/*
 * Whether one size's setup may undo another's, as when each writes the same file. A size must then
 * be finished before the next is set up.
 */
bool job_needs_sizes_in_turn(const struct job *job);

#endif
