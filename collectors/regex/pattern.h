/* A PCRE2 pattern whose groups have roles, and the text that it is matched against. */
#ifndef PERF_COLLECTORS_REGEX_PATTERN_H
#define PERF_COLLECTORS_REGEX_PATTERN_H

#include <stdbool.h>

#include "util/buffer.h"

enum role { ROLE_VALUE, ROLE_NAME, ROLE_SIZE, ROLE_UNIT, ROLE_METRIC, ROLES };

struct regex_pattern;

/* Zero it before the first match, and free it after the last. */
struct match {
    char *groups[ROLES]; /* trimmed; NULL where a group is absent or empty */
    size_t value_start, value_end;
    size_t start, end;
};

int regex_pattern_compile(struct regex_pattern **out, const char *source);
void regex_pattern_free(struct regex_pattern *pattern);

/* Adds a program's output as a terminal shows it: UTF-8 and LF, without escape sequences. */
int regex_pattern_prepare_text(struct buffer *out, const struct buffer *output);
/* `text` is from regex_pattern_prepare_text. Returns 1 for a match, 0 at the end, or a negative
 * code. */
int regex_pattern_next(struct match *match, struct regex_pattern *pattern,
                       const struct buffer *text);
void match_free(struct match *match);

#endif
