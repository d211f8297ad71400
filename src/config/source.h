/* The text of a config file: from the bytes that an editor saved, and what is wrong with a line. */
#ifndef PERF_CONFIG_SOURCE_H
#define PERF_CONFIG_SOURCE_H

#include "util/buffer.h"

enum { SOURCE_BYTES_MAX = 1 << 20 };

/* Turns UTF-8 or UTF-16 with any line ends into UTF-8 with LF and no BOM. */
int source_decode(struct buffer *out, const char *bytes, size_t length, const char *path);

/*
 * How to mend the common slip that makes the text bad YAML at this line (from 1) and column (from
 * 0). Moves `line` back when the slip lies above it.
 */
NEVER_NULL const char *source_hint(size_t *line, const char *text, size_t column);

#endif
