/* What each column of a table is for: from --columns, from the header, or from the cells. */
#ifndef PERF_FORMATS_CSV_COLUMNS_H
#define PERF_FORMATS_CSV_COLUMNS_H

#include "formats/csv_heading.h"
#include "formats/csv_sample.h"

enum column_role {
    COLUMN_EMPTY, /* has no heading, and must stay without cells */
    COLUMN_SKIP,
    COLUMN_NAME,
    COLUMN_SIZE,
    COLUMN_VALUE,
};

struct csv_column {
    enum column_role role;
    char *title; /* for messages */
    struct heading heading;
    /* For values: */
    char *metric;
    const char *suffix; /* tells its series from those of other columns, or NULL */
};

struct csv_columns {
    struct csv_column *items;
    size_t count;
    enum decimal_mark mark; /* as the sample shows it */
};

/* A guess goes into the profile's warnings. Free `out` whatever the result. */
int csv_columns_assign(struct csv_columns *out, struct profile *profile,
                       const struct csv_sample *sample, const struct strlist *given);
void csv_columns_free(struct csv_columns *columns);

#endif
