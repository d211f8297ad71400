/* A call tree's part of a blob: a member of the metadata, and its names and columns. */
#ifndef PERF_PROFILE_TREE_ENCODING_H
#define PERF_PROFILE_TREE_ENCODING_H

#include "profile/metadata.h"
#include "util/bytes.h"

/* `parent` may be NULL. A profile without a tree writes and reads nothing. */
void tree_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                 const struct profile *parent);
int tree_decode(struct profile *out, const struct cJSON *metadata, struct byte_reader *columns,
                const struct profile *parent);

#endif
