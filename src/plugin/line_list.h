/* A profile's lines as people see them: each with its cost at the largest size, and its class. */
#ifndef PERF_PLUGIN_LINE_LIST_H
#define PERF_PLUGIN_LINE_LIST_H

#include "plugin/view.h"
#include "stats/exact_growth.h"

/* It points into the profile. */
struct listed_line {
    const char *file, *function;
    uint32_t number;
    double cost;
    struct exact_growth growth;
};

struct line_list {
    struct listed_line *items; /* the costliest first */
    size_t count;
    double whole; /* the cost of all lines, listed or not */
    double size;  /* or NaN */
};

/* The lines that cost something, of those that --file, --series and --root ask for. */
void line_list_make(struct line_list *out, const struct profile *profile,
                    const struct view_settings *settings);

/* Whether the run at the largest size failed, so that its costs are only those so far. */
bool lines_are_unfinished(const struct profile *profile);
/* Whether the job's count is known to repeat. Without that, nothing gets a class. */
bool lines_are_exact(const struct profile *profile);
/* The growth of each function's own lines, by its number in the call tree. The caller frees it. */
NEVER_NULL struct exact_growth *lines_function_growths(const struct profile *profile);

#endif
