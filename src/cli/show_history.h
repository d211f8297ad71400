/* `perf show` with a view that wants a history. */
#ifndef PERF_CLI_SHOW_HISTORY_H
#define PERF_CLI_SHOW_HISTORY_H

#include "cli/source.h"

/*
 * Draws the commits of a range, or those up to a revision. `destination` and `*path` are as for
 * report_view. Under --json it writes the document, with the newest measured commit's profiles.
 */
int show_history(char **path, struct invocation *invocation, const struct source_request *request,
                 const char *destination);

#endif
