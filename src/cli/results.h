/* A commit's values, changes and classes, as `log` and `collect` print them. */
#ifndef PERF_CLI_RESULTS_H
#define PERF_CLI_RESULTS_H

#include "history/acceptance.h"
#include "history/window.h"
#include "util/json.h"

struct results_style {
    const struct strlist *job_globs; /* or NULL */
    const struct strlist *metrics;   /* globs; none means all but the details */
    const char *machine;             /* ours, which goes without saying */
    bool use_colour;
    bool has_sparklines;
    const struct strlist *machine_globs; /* or NULL */
};

/* What the commit's place in the history adds. */
struct results_context {
    struct previous previous;
    struct window_view view;
    struct acceptance_list acceptances;
};

struct results {
    const struct commit_summary *summary;
    const struct results_context *context; /* or NULL */
    const struct results_style *style;
};

/* A line for each thing measured, and for each failure. */
void results_add_lines(struct buffer *out, const struct results *results);
/* The main values on one line, without its end. */
void results_add_brief(struct buffer *out, const struct results *results);
/* "accepted: reason" for each: on lines of their own, or to follow results_add_brief. */
void results_add_acceptances(struct buffer *out, const struct results *results, bool is_brief);
/* The members "results", "failures", "notes" and "accepted". */
void results_add_json(struct json *json, const struct results *results);

#endif
