/* The files that a CI job leaves, each within what the forges accept. */
#ifndef PERF_CI_REPORTS_H
#define PERF_CI_REPORTS_H

#include "ci/annotations.h"
#include "verdict/report.h"

/* GitHub refuses a comment of over 65536 characters, and the action adds a few of its own. */
enum { CI_COMMENT_BYTES_MAX = 65000 };

/* Start from a zeroed one. */
struct ci_reports {
    struct buffer errors;   /* Markdown that goes first */
    struct buffer markdown; /* of any length */
    struct buffer causes;   /* Markdown that goes last */
    struct buffer junit;
    struct annotations annotations;
};

/* Adds the causes that `explanation` holds as text, and returns whether it has any. */
bool ci_explanation_add(struct buffer *out, const struct comparison *explanation);

/* Replaces the Markdown and JUnit of an earlier verdict. */
int ci_reports_set_verdict(struct ci_reports *reports, const struct verdict_report *verdict,
                           const struct comparison *explanation);
/* For a run that has nothing to compare, and is none the worse for it. */
void ci_reports_set_note(struct ci_reports *reports, const char *note);
void ci_reports_add_error(struct ci_reports *reports, const char *message);
void ci_reports_free(struct ci_reports *reports);

/* Adds the Markdown, less its last lines if it would take more than `limit` bytes. */
void ci_reports_add_markdown(struct buffer *out, const struct ci_reports *reports, size_t limit);
/* Writes comment.md, junit.xml and code-quality.json. */
int ci_reports_write(const struct ci_reports *reports, const char *folder);
/* Adds to GitHub's summary of this step. */
int ci_reports_append_summary(const struct ci_reports *reports, const char *path);

#endif
