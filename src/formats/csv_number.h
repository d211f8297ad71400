/* A table's cell as a number, as people write them: 1.5e3, "1.234,5", 1 000, 12 ms, NA. */
#ifndef PERF_FORMATS_CSV_NUMBER_H
#define PERF_FORMATS_CSV_NUMBER_H

#include "formats/format.h"
#include "formats/units.h"

enum cell_kind { CELL_MISSING, CELL_NUMBER, CELL_TEXT };

struct cell_number {
    double value;
    struct unit_conversion unit; /* zeroed unless the cell names one */
};

/* `mark` is a point or a comma; the other one may part thousands. The result is finite. */
bool cell_read_number(struct cell_number *out, const char *cell, enum decimal_mark mark);
/* Empty, NA and the like, and also NaN and infinity. */
bool cell_is_missing(const char *cell);
/* A number is one with either mark. */
enum cell_kind cell_kind(const char *cell);
/* The only mark with which the cell is a number, or DECIMAL_AUTO. */
enum decimal_mark cell_decimal_mark(const char *cell);
/* 2026-01-02, 2.1.2026 or 1/2/2026, or a time of day among other words. */
bool cell_is_date(const char *cell);

#endif
