/* Comparing two revisions in all selected jobs: by running them, or by what is stored. */
#ifndef PERF_CHECK_REVISIONS_H
#define PERF_CHECK_REVISIONS_H

#include "check/side_configs.h"
#include "history/history.h"

/* What comparisons add up as they go. */
struct gate_tally {
    size_t reused;      /* jobs whose stored verdict answered */
    bool lacks_damaged; /* a job is on one side only, and the other has damage */
};

struct gate_request {
    const struct run_context *context;
    const struct history *history;
    const struct registry *registry;
    const struct job_list *jobs;
    const struct strlist *job_globs;
    const struct options *gate; /* what the command line gave, over gate_settings_table; or NULL */
    bool is_stored;             /* runs nothing; otherwise it needs the measure lock */
    bool crosses_keys;          /* see struct stored_request */
    bool is_forced;             /* takes no stored verdict, and no shortcut for identical builds */
    bool keeps_rules;           /* judges by those of `jobs`, whatever the sides have committed */
    struct gate_tally *tally;
};

/* Adds the names of the jobs that either side has imported. */
int revisions_list_imported(struct strlist *out, const struct gate_request *request,
                            const struct target *old, const struct target *new);
/* Adds to `out`, and loads `configs`. Free those whatever the result. */
int revisions_compare(struct comparison *out, struct side_configs *configs,
                      const struct gate_request *request, const struct target *old,
                      const struct target *new);
/* The same for two names. */
int revisions_compare_named(struct comparison *out, const struct gate_request *request,
                            const char *old, const char *new);

#endif
