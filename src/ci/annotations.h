/* Messages at lines of source, as GitHub's workflow commands and as GitLab's code quality report.
 */
#ifndef PERF_CI_ANNOTATIONS_H
#define PERF_CI_ANNOTATIONS_H

#include "check/comparison.h"
#include "vcs/repo.h"

struct annotation {
    char *file; /* from the top of the tree; NULL for a message about the whole run */
    uint32_t line;
    char *title, *message;
    bool is_error; /* or else a warning */
};

struct annotations {
    struct annotation *items;
    size_t count, capacity;
};

/* One without a place. */
void annotations_add(struct annotations *list, bool is_error, const char *title,
                     const char *message);
/*
 * Adds the failures, and the regressions that nobody accepted, the worst first. `explanation` has
 * the causes for jobs whose own collectors know no lines. `prefix` is the project's folder.
 */
void annotations_add_verdict(struct annotations *list, const struct comparison *comparison,
                             const struct comparison *explanation, const char *prefix,
                             bool are_errors);
/* Renumbers the lines from one commit's files to another's. */
void annotations_move(struct annotations *list, const struct repo *repo,
                      const struct object_id *from, const struct object_id *to);
void annotations_free(struct annotations *list);

void annotations_add_workflow_commands(struct buffer *out, const struct annotations *list);
void annotations_add_code_quality(struct buffer *out, const struct annotations *list);

#endif
