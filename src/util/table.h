/*
 * Text in aligned columns. Add cells left to right, end each row, and render. Cells are cleaned
 * for the terminal, and a column that is empty throughout takes no room.
 *
 *     struct table table = {.alignment = "lrr", .indent = 4};
 */
#ifndef PERF_UTIL_TABLE_H
#define PERF_UTIL_TABLE_H

#include "util/terminal.h"

struct table_cell;

struct table {
    const char *alignment; /* 'l' or 'r' for each column; further ones are 'l' */
    size_t indent;
    bool use_colour;

    struct table_cell *cells;
    size_t cell_count, cell_capacity;
    size_t column;
    struct buffer text;
};

void table_add(struct table *table, enum style style, const char *text);
void table_addf(struct table *table, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void table_end_row(struct table *table);
/* A whole row of headings, from an array that ends in NULL. */
void table_add_headings(struct table *table, const char *const *headings);
/* A line of its own that does not widen the columns. */
void table_add_line(struct table *table, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Adds the rows to `out`, frees them, and leaves the table ready for more. */
void table_render(struct buffer *out, struct table *table);

#endif
