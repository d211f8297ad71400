/* The summary of a task graph: its figures, those of each procedure, and its races. */
#ifndef PERF_VIEWS_SUMMARY_PARALLEL_H
#define PERF_VIEWS_SUMMARY_PARALLEL_H

#include "plugin/view.h"

/* Unless `is_verbose`, long lists are cut. */
void summary_add_parallel(struct buffer *out, const struct view_input *input,
                          const struct profile *profile, bool is_verbose);

#endif
