/* What `perf collect` prints: its plan, or each result as it arrives. */
#ifndef PERF_CLI_COLLECT_REPORT_H
#define PERF_CLI_COLLECT_REPORT_H

#include "cli/source.h"
#include "run/collect.h"

struct collect_report {
    struct output *output;
    struct project *project;
    bool is_detailed; /* a whole summary for each profile, where there is only one */
    bool use_colour;
    const struct target *target; /* whose heading was printed last */
    struct outcome last_failure;
    const struct target *last_failed; /* where that was */
    size_t measured, stored, stored_otherwise, untouched, too_old, failed;
};

void collect_report_plan(struct output *output, const struct task_list *tasks);

void collect_report_begin(struct collect_report *report, struct output *output,
                          struct project *project, bool is_detailed);
/* A collect_observer. */
int collect_report_task(void *context, const struct task *task, const struct profile *profile);
/* Turns the result of collect_run into the command's. */
int collect_report_end(struct collect_report *report, int result);

#endif
