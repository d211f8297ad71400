#include "plugin/text_view.h"

#include <stdlib.h>

#include "plugin/line_text.h"
#include "profile/sampling_error.h"
#include "profile/size_tree.h"
#include "util/number.h"
#include "util/text.h"

struct table text_view_table(const struct view_input *input, const char *alignment)
{
    return (struct table){.alignment = alignment, .indent = 4, .use_colour = input->use_colour};
}

void text_view_add_source(struct buffer *out, const struct view_input *input, size_t index)
{
    const struct view_source *source = &input->sources[index];
    buffer_add_text(out, index ? "\n" : "");
    terminal_add(out, input->use_colour, STYLE_YELLOW, source->label);
    if (source->subject)
        terminal_addf(out, false, STYLE_PLAIN, " %s", source->subject);
    buffer_add_char(out, '\n');
}

void text_view_add_profile(struct buffer *out, const struct view_input *input,
                           const struct profile *profile, bool with_warnings)
{
    const struct profile_header *header = &profile->header;
    struct table lines = text_view_table(input, NULL);
    buffer_add_char(out, '\n');
    terminal_add(out, input->use_colour, STYLE_BOLD, header->job);
    terminal_addf(out, input->use_colour, STYLE_FAINT, "  %s%s%s%s%s", header->collector,
                  header->method ? " by " : "", header->method ? header->method : "",
                  header->machine ? " on " : "", header->machine ? header->machine : "");
    buffer_add_char(out, '\n');
    if (header->command)
        table_add_line(&lines, STYLE_FAINT, "$ %s", header->command);
    if (header->is_trial) {
        char *steps = strlist_join(&header->postprocessors, ", then ");
        table_add_line(&lines, STYLE_FAINT, "after %s (--raw shows it as collected)", steps);
        free(steps);
    }
    for (size_t i = 0; with_warnings && i < profile->warnings.count; i++)
        table_add_line(&lines, STYLE_YELLOW, "warning: %s", profile->warnings.items[i]);
    if (profile->outcome.kind != OUTCOME_OK)
        table_add_line(&lines, STYLE_RED, "failed: %s", profile->outcome.reason);
    if (lines_are_unfinished(profile))
        table_add_line(&lines, STYLE_YELLOW, "the counts by function and by line are those so far");
    table_render(out, &lines);
    if (profile->outcome.output)
        text_add_clean_lines(out, profile->outcome.output, "    | ");
}

bool text_view_has_tree(const struct profile *profile)
{
    return profile->tree.count > 0;
}

void text_view_add_trees(struct buffer *out, const struct view_input *input, text_view_part *add,
                         const void *options)
{
    for (size_t i = 0; i < input->source_count; i++) {
        text_view_add_source(out, input, i);
        for (size_t j = 0; j < input->sources[i].profile_count; j++) {
            const struct profile *profile = &input->sources[i].profiles[j];
            if (!text_view_has_tree(profile))
                continue;
            /* A file's warnings went to stderr as it was read. */
            text_view_add_profile(out, input, profile, profile->header.id != NULL);
            add(out, input, profile, options);
        }
    }
}

void text_view_add_calls(struct table *table, const struct call_tree *tree, double calls)
{
    if (tree->lacks_calls)
        table_add(table, STYLE_PLAIN, "");
    else if (calls <= 0) /* it ran, but inlined, or was entered before the count began */
        table_add(table, STYLE_PLAIN, "-");
    else
        table_addf(table, STYLE_PLAIN, number_is_whole(calls) ? "%.0f" : "%.2f", calls);
}

void text_view_add_cost(struct table *table, enum style style, const struct call_tree *tree,
                        double cost)
{
    table_add(table, style, number_human(cost, tree->unit).text);
}

void text_view_add_share(struct table *table, enum style style, double part, double whole)
{
    const double percent = whole > 0 ? 100 * part / whole : 0;
    if (whole <= 0)
        table_add(table, style, "-");
    else if (percent > 0 && percent < 0.05)
        table_add(table, style, "<0.1%");
    else
        table_addf(table, style, "%.1f%%", percent);
}

void text_view_add_tree_share(struct table *table, enum style style, const struct call_tree *tree,
                              double part, double whole)
{
    if (tree->sample_cost > 0 && whole > 0)
        table_addf(table, style, "%.1f%% ±%.1f", 100 * part / whole,
                   100 * sampling_share_error(part, whole, tree->sample_cost));
    else
        text_view_add_share(table, style, part, whole);
}

static void add_function(struct table *table, const struct call_tree *tree,
                         const struct function_figures *figures, const struct exact_growth *growth,
                         double whole)
{
    text_view_add_calls(table, tree, figures->calls);
    text_view_add_cost(table, STYLE_BOLD, tree, figures->total);
    text_view_add_cost(table, STYLE_PLAIN, tree, figures->self);
    if (tree->lacks_calls || figures->calls <= 0 || figures->is_inlined)
        table_add(table, STYLE_PLAIN, tree->lacks_calls ? "" : "-");
    else
        text_view_add_cost(table, STYLE_PLAIN, tree, function_figures_mean(figures));
    text_view_add_tree_share(table, STYLE_CYAN, tree, figures->total,
                             tree->is_distorted ? 0 : whole);
    line_text_add_class(table, growth);
    table_add(table, STYLE_PLAIN, tree->functions.list.items[figures->function]);
    table_end_row(table);
}

bool text_view_add_functions(struct buffer *out, const struct view_input *input,
                             const struct profile *profile, size_t limit)
{
    const struct call_tree *tree = &profile->tree;
    struct exact_growth *growths = lines_function_growths(profile);
    bool has_classes = false;
    const struct strlist *names = &tree->functions.list;
    struct function_figures *figures = call_tree_functions_by(tree, input->settings->sort);
    double whole = 0;
    size_t count = 0;
    for (size_t i = 0; i < names->count; i++) {
        whole += figures[i].self;
        has_classes |= growths[i].class_name != NULL;
        if (view_wants_function(input->settings, profile, names->items[figures[i].function]))
            figures[count++] = figures[i];
    }
    struct table table = text_view_table(input, "rrrrrl");
    const char *const headings[] = {
        tree->lacks_calls ? "" : "calls", "total", "self",
        tree->lacks_calls ? "" : "mean",  "share", has_classes ? "self class" : "",
        size_tree_node_noun(tree),        NULL};
    if (count)
        table_add_headings(&table, headings);
    const size_t shown = limit && limit < count ? limit : count;
    for (size_t i = 0; i < shown; i++)
        add_function(&table, tree, &figures[i], &growths[figures[i].function], whole);
    double rest = 0;
    for (size_t i = shown; i < count; i++)
        rest += figures[i].self;
    if (shown < count)
        table_add_line(&table, STYLE_FAINT, "and %zu more %s%s, with a self of %s", count - shown,
                       size_tree_node_noun(tree), text_plural(count - shown),
                       number_human(rest, tree->unit).text);
    table_render(out, &table);
    free(figures);
    free(growths);
    return count > 0;
}
