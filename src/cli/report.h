/* Printing profiles through a view. */
#ifndef PERF_CLI_REPORT_H
#define PERF_CLI_REPORT_H

#include "cli/source.h"

/*
 * Draws the invocation's view, under its --root, to `destination`: a file, "-" for stdout, or NULL
 * for the view's usual place. `*path` is the file, or NULL; free it whatever the result. Under
 * --json it prints nothing, and the caller writes the document.
 */
int report_view(char **path, struct invocation *invocation, struct source *sources,
                size_t source_count, const char *destination);
/* The summary view with its defaults, or the JSON document. */
int report_summary(struct output *output, const struct source *source);

#endif
