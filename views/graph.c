/* A parallel program's trace, as nested activations. */
#include "picture/trace_page.h"

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    return trace_page_draw(out, input, options, false);
}

static const struct option_spec specs[] = {TRACE_OPTIONS};
static const struct option_table table = OPTION_TABLE(specs, struct trace_options);

const struct view graph_view = {
    .about = {.name = "graph",
              .summary = "a parallel program's trace, as nested activations",
              .description =
                  "Draws each activation as a box in which its segments, forks and waits run from\n"
                  "left to right, with what it forks below. The critical path is highlighted.\n"
                  "A large trace starts collapsed, and the file keeps its upper levels.\n"
                  "\n"
                  "In a browser, click a name to expand or collapse its box, and a vertex for its\n"
                  "details and source line.",
              .options = &table},
    .extension = "svg",
    .needs = "a task graph",
    .fits = trace_page_fits,
    .draw = draw,
};
