/* What the parts of `perf ci` share. */
#ifndef PERF_CLI_CI_H
#define PERF_CLI_CI_H

#include "ci/clone.h"
#include "ci/event.h"
#include "ci/reports.h"
#include "cli/command.h"
#include "vcs/commit.h"

struct ci_options {
    char *base, *remote, *output, *site;
    struct strlist branches, jobs;
    int64_t limit;
    bool record, retry;
};

struct ci {
    struct invocation *invocation;
    const struct ci_options *options;
    struct project *project;
    enum ci_service service;
    struct ci_event event;
    struct clone clone;
    struct commit head;
    int log_fd;
    struct ci_reports reports;
    struct strlist errors;

    struct invocation *check; /* the one that is running */
    int64_t check_start_ns;
    int64_t retry_budget_ns; /* 0 unless more time could decide it */
};

/* Takes `text`. */
void ci_log_text(const struct ci *ci, char *text);
/* Reports the latest error, and lets the run go on. */
void ci_note_error(struct ci *ci);
/* Takes `note`. */
int ci_end_with_note(struct ci *ci, char *note);
/* A second try replaces what the first one gave. */
void ci_begin_json(struct output *output);
int ci_run_step(const struct ci *ci, const char *const *arguments);
/* A `budget_ns` of 0 leaves the budget as it is set. */
int ci_run_check(struct ci *ci, const char *const *arguments, int64_t budget_ns);
/* The history only adds acceptances and earlier results, so the work goes on without it. */
void ci_pull(const struct ci *ci);
/*
 * Whether the config in the working tree, or at `base`, may count from a tag, which a CI clone
 * lacks. A match in a comment costs only a larger fetch.
 */
bool ci_may_use_since(const struct ci *ci, const struct object_id *base);

int ci_check_change(struct ci *ci);
/* Each step runs even if the one before it failed, so that no result is lost. */
int ci_record_commits(struct ci *ci);

#endif
