/* The binary form of a column of numbers. docs/store.md has the layout. */
#ifndef PERF_PROFILE_COLUMN_H
#define PERF_PROFILE_COLUMN_H

#include "util/bytes.h"

void column_write(struct buffer *out, const double *values, size_t count);
/* Returns `count` numbers, or NULL with the reader failed. */
double *column_read(struct byte_reader *reader, size_t count);

#endif
