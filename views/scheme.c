/* A parallel program's scheme, beside its trace. */
#include "picture/trace_page.h"

static int draw(struct buffer *out, const struct view_input *input, const void *options)
{
    return trace_page_draw(out, input, options, true);
}

static const struct option_spec specs[] = {
    {"procedure", OPTION_TEXTS, offsetof(struct trace_options, procedures), .value_name = "GLOB",
     .help = "only the flow charts of these procedures"},
    TRACE_OPTIONS,
};
static const struct option_table table = OPTION_TABLE(specs, struct trace_options);

const struct view scheme_view = {
    .about = {.name = "scheme",
              .summary = "a parallel program's flow charts, beside its trace",
              .description =
                  "Folds the trace by source position into action, choice, call, sync and end\n"
                  "vertices, and draws them with their counts as a flow chart for each procedure.\n"
                  "\n"
                  "In a browser, select a vertex of the scheme to highlight its vertices in the\n"
                  "trace, or the other way round.",
              .options = &table},
    .extension = "svg",
    .needs = "a task graph",
    .fits = trace_page_fits,
    .draw = draw,
};
