/* What of a file is code, in C and the languages with its comments. Other files are all code. */
#ifndef PERF_CAUSES_C_SOURCE_H
#define PERF_CAUSES_C_SOURCE_H

#include <stdint.h>

#include "util/buffer.h"
#include "util/strlist.h"

struct line_range {
    uint32_t first, last;
};

/* Drops comments and blanks. Every line keeps its number. */
void c_source_strip(struct buffer *text, const char *path);
/*
 * For each line from 1 to just past the last, the lines of its function or other outermost
 * declaration. The caller frees them.
 */
NEVER_NULL struct line_range *c_source_declarations(const struct strlist *lines, const char *path);

#endif
