/* The table view: a call tree's figures for each function, for the terminal. */
#include "plugin/text_view.h"

struct table_options {
    int64_t limit;
};

static void add_table(struct buffer *out, const struct view_input *input,
                      const struct profile *profile, const void *values)
{
    const struct table_options *options = values;
    if (!text_view_add_functions(out, input, profile, (size_t)options->limit))
        buffer_add_text(out, "    no function matches --series\n");
}

static int draw_table(struct buffer *out, const struct view_input *input, const void *options)
{
    text_view_add_trees(out, input, add_table, options);
    return 0;
}

static const struct option_spec specs[] = {
    {"limit", OPTION_INT, offsetof(struct table_options, limit), 'n', .value_name = "N",
     .help = "only the first N functions"},
};
static const struct option_table options = OPTION_TABLE(specs, struct table_options);

const struct view table_view = {
    .about =
        {
            .name = "table",
            .summary = "the calls and the time of each function, in the terminal",
            .description =
                "total is a function's time with all that it calls, and self is without; mean is\n"
                "the total for each call, and share is the total against the root's. Recursion is\n"
                "not counted twice. --sort orders the functions, and --series picks among them.\n",
            .options = &options,
        },
    .needs = "a call tree (as from the collector sample)",
    .fits = text_view_has_tree,
    .draw = draw_table,
};
