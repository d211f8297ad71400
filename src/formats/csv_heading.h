/* What a column's heading says: "Input size", "time_ms", "Peak [MiB]", "quick (ops/s)". */
#ifndef PERF_FORMATS_CSV_HEADING_H
#define PERF_FORMATS_CSV_HEADING_H

#include "formats/units.h"

enum heading_kind {
    HEADING_UNKNOWN,
    HEADING_SKIP, /* an index, a date, a remark */
    HEADING_NAME,
    HEADING_SIZE,
    HEADING_MAYBE_SIZE, /* a size, unless another column is surely one */
    HEADING_VALUE,
};

/* The other columns and the cells decide whether one of these is a deviation. */
enum heading_doubt {
    DOUBT_NONE,
    DOUBT_STD,   /* "std" may be the standard library */
    DOUBT_ERROR, /* "error" may be that of a computation */
};

struct heading {
    enum heading_kind kind;
    char *subject;      /* what is left without the unit and the words that we know; may be "" */
    char *stem;         /* the subject without its statistic: "sort" for sort_mean and sort_std */
    const char *metric; /* that those words name, or NULL */
    char *unit;         /* ours, or else the source's own, or NULL */
    struct unit_conversion conversion; /* zeroed unless the unit is ours */
    bool is_rate;
    bool is_gain;      /* more is better: a rate, a throughput, a speedup */
    bool is_setting;   /* a number that the user chose, such as that of the threads */
    bool is_statistic; /* a mean, a maximum, a deviation: never a size */
    bool is_deviation;
    enum heading_doubt doubt;
    bool names_units; /* its cells may be the units of the values beside them */
};

/* Beside a maximum, "time_min" is a minimum and not in minutes. */
void heading_read(struct heading *out, const char *text, bool is_beside_maximum);
/* Reads a cell of a column of units. `unit` is the cell itself if we do not know it. */
void heading_read_unit(struct heading *out, const char *cell);
/* The same as `is_gain`, for the name of a metric. */
bool heading_names_gain(const char *text);
void heading_free(struct heading *heading);

#endif
