/* Splitting a table's text into rows of cells, without their quotes and the blanks around them. */
#ifndef PERF_FORMATS_CSV_ROW_H
#define PERF_FORMATS_CSV_ROW_H

#include "formats/input.h"

enum { CSV_COLUMNS_MAX = 1024, CSV_QUOTED_MAX = 1 << 20 };

/* Separators that are no one character. */
enum { CSV_BLANKS = ' ', CSV_ONE_COLUMN = '\n' };

/* Start from a zeroed row with its separator. The cells hold until the next row is read. */
struct csv_row {
    char separator;
    size_t line;  /* where it starts */
    size_t count; /* without empty cells at the end */
    char *cells[CSV_COLUMNS_MAX];
    bool is_comment; /* it starts with a # or //, which the first cell still has */
    bool is_cut;
    struct buffer unquoted; /* private */
};

/* Returns 1 for a row, 0 at the end, or a negative code. Passes blank rows and ruled lines. */
int csv_row_read(struct csv_row *row, struct input *input);
void csv_row_free(struct csv_row *row);

/* Sets an error at the row of a reader that has the members `input` and `row`. */
#define row_error(reader, ...) \
    (error_record(__VA_ARGS__), error_prefix("%s:%zu", (reader)->input->name, (reader)->row.line))

#endif
