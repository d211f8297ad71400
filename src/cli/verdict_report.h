/* Printing a comparison: as a table, as JSON, for a pull request, or for a CI system. */
#ifndef PERF_CLI_VERDICT_REPORT_H
#define PERF_CLI_VERDICT_REPORT_H

#include "check/comparison.h"
#include "cli/output.h"

enum verdict_format { VERDICT_TEXT, VERDICT_MARKDOWN, VERDICT_JUNIT };
extern const char *const verdict_format_names[];

struct verdict_report {
    const struct comparison *comparison;
    const char *old_label, *new_label;   /* short ids, WORK, or the names of files */
    const char *old_commit, *new_commit; /* full ids, or NULL */
    enum verdict_format format;          /* --json goes before it */
};

int verdict_report_print(struct output *output, const struct verdict_report *report);
/* The members of the JSON document, for a command that adds its own. */
void verdict_report_add_json(struct json *json, const struct verdict_report *report);
/* 1 wins, then 2, then 3. */
int verdict_exit_code(const struct comparison *comparison);

/* The words that every format uses. The caller frees each string. */
NEVER_NULL char *verdict_subject(const struct change *change);
/* "+5.2% (+4.1% to +6.3%)" */
NEVER_NULL char *verdict_amount(const struct change *change);
/* "parse: linear -> quadratic, 14x at n = 64000", with its note and its culprits. */
NEVER_NULL char *verdict_sentence(const struct change *change);
/* The same, less the culprits if the sentence of an earlier change has named them all. */
NEVER_NULL char *verdict_listed_sentence(const struct comparison *comparison, size_t index);
NEVER_NULL char *verdict_remark(const struct job_remark *remark);
NEVER_NULL char *verdict_headline(const struct comparison *comparison);
/* Whether a remark is a failure with output, other than that of the one before it. */
bool verdict_shows_output(const struct comparison *comparison, size_t index);
/* The warnings, and what to know about stored timings or noise. */
void verdict_list_cautions(struct strlist *cautions, const struct comparison *comparison);

/* verdict_markdown.c and verdict_junit.c */
void verdict_add_markdown(struct buffer *out, const struct verdict_report *report);
int verdict_add_junit(struct buffer *out, const struct verdict_report *report);

#endif
