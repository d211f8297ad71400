/* What the views for the terminal say of a profile's lines. */
#ifndef PERF_PLUGIN_LINE_TEXT_H
#define PERF_PLUGIN_LINE_TEXT_H

#include "plugin/line_list.h"
#include "util/table.h"

/* Adds one cell, which stays empty without a class. A power is given with its exponent. */
void line_text_add_class(struct table *table, const struct exact_growth *growth);
/*
 * Names the first few lines that grow faster than n log n, after an empty line. Those that will
 * cost most at a larger size come first. Without any, it adds nothing.
 */
void line_text_add_superlinear(struct buffer *out, const struct view_input *input,
                               const struct line_list *lines);
/* Clean text of at most `columns`, with an ellipsis where it is cut. The caller frees it. */
NEVER_NULL char *line_text_fit(const char *text, size_t columns);

#endif
