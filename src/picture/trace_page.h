/* The page of the views `graph` and `scheme`: a panel for each task graph, in at most 2 MB. */
#ifndef PERF_PICTURE_TRACE_PAGE_H
#define PERF_PICTURE_TRACE_PAGE_H

#include "plugin/view.h"

struct trace_options {
    int64_t activation;
    int64_t limit;             /* of vertices, for all panels together */
    char *vertices;            /* FIRST-LAST, or NULL */
    struct strlist procedures; /* globs for the scheme */
};

/* The rows of an option table that choose a part of the trace. */
// clang-format off
#define TRACE_OPTIONS                                                                          \
    {"activation", OPTION_INT, offsetof(struct trace_options, activation), .value_name = "N",  \
     .most = TASK_VERTICES_MAX, .help = "only this activation, with all that it starts"},      \
    {"vertices", OPTION_TEXT, offsetof(struct trace_options, vertices),                        \
     .value_name = "FIRST-LAST", .help = "only this stretch of a long activation"},   \
    {"limit", OPTION_INT, offsetof(struct trace_options, limit), .value_name = "N",            \
     .least = 1, .most = 50000, .fallback = "20000",                                           \
     .help = "about how many vertices the file keeps, within 2 MB"}
// clang-format on

bool trace_page_fits(const struct profile *profile);
int trace_page_draw(struct buffer *out, const struct view_input *input,
                    const struct trace_options *options, bool shows_scheme);

#endif
