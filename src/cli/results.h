/* A commit's values, changes and classes, as `log` and `collect` print them. */
#ifndef PERF_CLI_RESULTS_H
#define PERF_CLI_RESULTS_H

#include "history/previous.h"
#include "util/json.h"

struct results_style {
    const char *job_glob;          /* or NULL */
    const struct strlist *metrics; /* globs; none means all but the details */
    const char *machine;           /* ours, which goes without saying */
    bool use_colour;
};

struct results {
    const struct commit_summary *summary;
    const struct previous *previous; /* or NULL */
    const struct results_style *style;
};

/* A line for each thing measured, and for each failure. */
void results_add_lines(struct buffer *out, const struct results *results);
/* The main values on one line, without its end. */
void results_add_brief(struct buffer *out, const struct results *results);
/* The members "results" and "failures". */
void results_add_json(struct json *json, const struct results *results);

#endif
