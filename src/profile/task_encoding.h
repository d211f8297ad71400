/* A task graph's part of a stored profile; docs/store.md has the format. */
#ifndef PERF_PROFILE_TASK_ENCODING_H
#define PERF_PROFILE_TASK_ENCODING_H

#include "profile/metadata.h"
#include "util/bytes.h"

void task_graph_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                       const struct profile *parent);
int task_graph_decode(struct profile *out, const struct cJSON *metadata,
                      struct byte_reader *columns, const struct profile *parent);

#endif
