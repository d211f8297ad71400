/* What the views for the terminal share: headings, and the figures of call trees. */
#ifndef PERF_PLUGIN_TEXT_VIEW_H
#define PERF_PLUGIN_TEXT_VIEW_H

#include "plugin/view.h"
#include "util/table.h"

/* A table at the indentation of a profile's contents. */
struct table text_view_table(const struct view_input *input, const char *alignment);

void text_view_add_source(struct buffer *out, const struct view_input *input, size_t index);
/* The job, its command, and how it failed. */
void text_view_add_profile(struct buffer *out, const struct view_input *input,
                           const struct profile *profile, bool with_warnings);

typedef void text_view_part(struct buffer *out, const struct view_input *input,
                            const struct profile *profile, const void *options);
bool text_view_has_tree(const struct profile *profile);
/* Calls `add` for each call tree, below its headings. */
void text_view_add_trees(struct buffer *out, const struct view_input *input, text_view_part *add,
                         const void *options);

/* Each adds one cell. That of the calls stays empty if the tree lacks them. */
void text_view_add_calls(struct table *table, const struct call_tree *tree, double calls);
void text_view_add_cost(struct table *table, enum style style, const struct call_tree *tree,
                        double cost);
void text_view_add_share(struct table *table, enum style style, double part, double whole);
/* The same, with its sampling error if the tree has one. */
void text_view_add_tree_share(struct table *table, enum style style, const struct call_tree *tree,
                              double part, double whole);

/*
 * Adds the functions that --series asks for, in the order of --sort, and sums up those after the
 * first `limit`; 0 sets no limit. Returns false, and adds nothing, if it asks for none.
 */
bool text_view_add_functions(struct buffer *out, const struct view_input *input,
                             const struct profile *profile, size_t limit);

#endif
