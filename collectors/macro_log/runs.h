/* The call trees of a job's runs, and the profile that they add up to. Start from zeros. */
#ifndef PERF_MACRO_LOG_RUNS_H
#define PERF_MACRO_LOG_RUNS_H

#include "collectors/macro_log/options.h"
#include "plugin/collector.h"

struct size_sum;
struct run_figures;

struct logged_runs {
    struct names functions;
    struct size_sum *sizes;
    size_t size_count, size_capacity;
    struct run_figures *complete;
    size_t complete_count, complete_capacity;
    struct call_log calls; /* while there is one run */
    size_t count;
    bool has_sizes;
};

/*
 * `log` holds the run's tree and calls. A run that is not complete gives no samples, and is left
 * out altogether if another at its size was complete. Returns whether it was added.
 */
bool logged_runs_add(struct logged_runs *runs, const struct profile *log,
                     const struct collector_run *run, bool is_complete);
/* Gives the profile one round's tree, and the series of the chosen functions. */
void logged_runs_finish(struct profile *profile, struct logged_runs *runs,
                        const struct macro_log_options *options);
void logged_runs_free(struct logged_runs *runs);

#endif
