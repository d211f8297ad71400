/* What each column of a table is for: from --columns, from the header, or from the cells. */
#ifndef PERF_FORMATS_CSV_COLUMNS_H
#define PERF_FORMATS_CSV_COLUMNS_H

#include "formats/csv_heading.h"
#include "formats/csv_sample.h"

enum column_role {
    COLUMN_EMPTY, /* has no heading, and must stay without cells */
    COLUMN_SKIP,
    COLUMN_NAME,
    COLUMN_SETTING, /* a part of the name, as in threads=4 */
    COLUMN_SIZE,
    COLUMN_VALUE,
    COLUMN_UNIT, /* of the values that have `takes_unit` */
};

struct csv_column {
    enum column_role role;
    char *title; /* for messages */
    struct heading heading;
    /* For values: */
    char *metric;
    bool takes_unit;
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
/* The metric of a column's values, where a row says that they are in `unit`. */
const char *csv_column_metric(const struct csv_column *column, const struct heading *unit);
/* The first line that speaks against the text being a table at all, or 0 if none does. */
size_t csv_columns_find_misfit(const struct csv_columns *columns, const struct csv_sample *sample);
void csv_columns_free(struct csv_columns *columns);

#endif
