/* The shape of a table, judged by its start: the separator, the header and the first rows. */
#ifndef PERF_FORMATS_CSV_SAMPLE_H
#define PERF_FORMATS_CSV_SAMPLE_H

#include "formats/format.h"

struct sample_row {
    struct strlist cells;
    size_t line;
    size_t numbers, texts; /* how many cells are */
    bool is_comment;
};

struct csv_sample {
    char separator;
    struct sample_row *rows;
    size_t count, capacity;
    const struct sample_row *header; /* or NULL */
    size_t first;                    /* the rows before it are no data; `count` if none is */
    size_t width;
    size_t doubtful_line; /* of what looks like a header but does not fit, or 0 */
};

void csv_sample_take(struct csv_sample *out, const char *start, enum decimal_mark mark);
void csv_sample_free(struct csv_sample *sample);

/* "" past the end of the row, and in a comment below the header. */
const char *csv_sample_cell(const struct csv_sample *sample, size_t row, size_t column);

#endif
