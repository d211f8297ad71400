/*
 * The table that we export: a row for each sample, which names its own metric and unit. Any table
 * with the headings name, metric, unit and value is read as one.
 */
#ifndef PERF_FORMATS_CSV_LONG_H
#define PERF_FORMATS_CSV_LONG_H

#include "formats/format.h"

/* The separator, if `start` has the header of such a table; or else 0. */
char csv_long_separator(const char *start);
int csv_long_read(struct profile_list *out, struct input *input,
                  const struct format_options *options);
int csv_long_write(struct buffer *out, const struct profile_list *profiles);

#endif
