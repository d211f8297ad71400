/* Adding a job to the text of a config, whose comments and layout stay as they are. */
#ifndef PERF_CONFIG_APPEND_H
#define PERF_CONFIG_APPEND_H

#include "util/buffer.h"
#include "util/strlist.h"

/*
 * Puts the job after the last one, and indents it like the others. Each of `entries` is one line of
 * YAML, "key: value". `path` is for messages. After an error, `text` is unchanged.
 */
int config_append_job(struct buffer *text, const char *path, const char *name,
                      const struct strlist *entries);

#endif
