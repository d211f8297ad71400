/* Printing a comparison: as a table, as JSON, for a pull request, or for a CI system. */
#ifndef PERF_CLI_VERDICT_REPORT_H
#define PERF_CLI_VERDICT_REPORT_H

#include "check/words.h"
#include "util/json.h"

enum verdict_format { VERDICT_TEXT, VERDICT_MARKDOWN, VERDICT_JUNIT };
extern const char *const verdict_format_names[];

struct verdict_report {
    const struct comparison *comparison;
    const char *old_label, *new_label;   /* short ids, WORK, or the names of files */
    const char *old_commit, *new_commit; /* full ids, or NULL */
    enum verdict_format format;
    bool lists_all; /* the text does not fold a long table */
};

/* In the report's format. Only the text has colour. */
int verdict_report_add(struct buffer *out, const struct verdict_report *report, bool colour);
/* The members of the JSON document, for a command that adds its own. */
void verdict_report_add_json(struct json *json, const struct verdict_report *report);

/* Adds users' text so that it becomes no markup, link or mention. Takes `text`. */
void verdict_add_escaped(struct buffer *out, char *text);
void verdict_add_markdown(struct buffer *out, const struct verdict_report *report);
int verdict_add_junit(struct buffer *out, const struct verdict_report *report);

#endif
