/* A line table's part of a blob: a member of the metadata, and its names and columns. */
#ifndef PERF_PROFILE_LINE_ENCODING_H
#define PERF_PROFILE_LINE_ENCODING_H

#include "profile/metadata.h"
#include "util/bytes.h"

/*
 * `parent` may be NULL. A profile without lines writes and reads nothing. The lines come back in
 * the order of line_table_order.
 */
void lines_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                  const struct profile *parent);
int lines_decode(struct profile *out, const struct cJSON *metadata, struct byte_reader *columns,
                 const struct profile *parent);

#endif
