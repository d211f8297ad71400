/* The cost of each source line that ran, at each size. Start from a zeroed table. */
#ifndef PERF_PROFILE_LINE_TABLE_H
#define PERF_PROFILE_LINE_TABLE_H

#include "profile/call_sites.h"

enum { LINE_SIZES_MAX = 10000 }; /* as many as a job may have */
#define LINE_COST_MAX 0x1p63

struct costed_line {
    uint32_t file;     /* in `files`: relative to the project, or absolute if it lies outside */
    uint32_t number;   /* from 1; or 0 if it is unknown */
    uint32_t function; /* in `functions`: the one that it is written in, even if inlined */
};

/* The costs have the metric and unit of the profile's call tree. */
struct line_table {
    struct names files, functions;
    double *sizes; /* ascending; one NaN for a job without sizes */
    size_t size_count;
    struct costed_line *lines;
    double *costs; /* whole numbers; `size_count` for each line */
    size_t count, capacity;
    struct call_sites
        calls; /* at the largest size; may be empty, and line_table_equal ignores them */

    struct names index; /* private */
};

/* The place of `size` (NaN for none) among the sizes. A new one costs nothing at any line. */
size_t line_table_add_size(struct line_table *table, double size);
/* The place of a line, which is added without cost if it is new. */
size_t line_table_add(struct line_table *table, const char *file, uint32_t number,
                      const char *function);
/* The same for a line whose file and function the table already has. */
size_t line_table_add_numbered(struct line_table *table, struct costed_line line);

static inline double *line_table_costs(const struct line_table *table, size_t line)
{
    return table->costs + line * table->size_count;
}

/* Adds the costs of `other`, line by line and size by size. */
void line_table_merge(struct line_table *table, const struct line_table *other);
/* Drops the sizes outside a range, which includes its ends. With no size left, it is empty. */
void line_table_keep_sizes(struct line_table *table, double from, double to);
bool line_table_equal(const struct line_table *left, const struct line_table *right);
/* The places of the lines by file name, number and function name. The caller frees them. */
NEVER_NULL size_t *line_table_order(const struct line_table *table);
/* The sums over each function's lines, `size_count` for each function. The caller frees them. */
NEVER_NULL double *line_table_function_costs(const struct line_table *table);
void line_table_free(struct line_table *table);

#endif
