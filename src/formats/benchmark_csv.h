/*
 * The CSV of a benchmark tool. Its headings are the keys of the tool's JSON, so it is turned into
 * that, line for line, and one reader serves both.
 */
#ifndef PERF_FORMATS_BENCHMARK_CSV_H
#define PERF_FORMATS_BENCHMARK_CSV_H

#include "formats/input.h"

/* The separator, if a line of `start` has all these headings ("a,b,c"); or else 0. */
char benchmark_csv_separator(const char *start, const char *headings);
/*
 * Opens `out` on {"LIST_KEY": [...]}, with an object for each row. A column parameter_X becomes X
 * in the object "parameters". Close `out` whatever the result.
 */
int benchmark_csv_convert(struct input *out, struct input *table, const char *headings,
                          const char *list_key);

#endif
