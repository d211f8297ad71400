/*
 * An input as a pattern: parts that stand once, and parts that stand `size` times. It is one row of
 * symbols, in which each border turns from the one kind of part to the other. So every row is a
 * valid pattern, however it is cut or spliced.
 *
 * As text, `$i` counts the repeats from 0, `$size` is their number, `$$` is a dollar sign, and
 * `${0xff}` is any byte.
 */
#ifndef PERF_CONFIG_PATTERN_H
#define PERF_CONFIG_PATTERN_H

#include "util/json.h"

#define PATTERN_BYTES_MAX (UINT64_C(1) << 30)

/* The symbols below these are bytes. */
enum { PATTERN_BORDER = 256, PATTERN_COUNTER, PATTERN_SIZE, PATTERN_SYMBOLS };

/* Start from a zeroed one. */
struct pattern {
    uint16_t *symbols;
    size_t length, capacity;
};

/* Replaces `removed` symbols at `at` with `count` others, which must not lie in the pattern. */
void pattern_splice(struct pattern *pattern, size_t at, size_t removed, const uint16_t *symbols,
                    size_t count);
void pattern_add(struct pattern *pattern, uint16_t symbol);
void pattern_add_bytes(struct pattern *pattern, const char *bytes, size_t length);
/* Adds a part's text. Other variables than `$i` and `$size` come from a list of NAME=VALUE. */
void pattern_add_text(struct pattern *pattern, const char *text, const struct strlist *variables);
/* `out` must be valid, and loses what it had. */
void pattern_copy(struct pattern *out, const struct pattern *pattern);
void pattern_free(struct pattern *pattern);

/* Where the part that starts at `start` ends: at a border, or at the pattern's end. */
size_t pattern_part_end(const struct pattern *pattern, size_t start);
/* The bytes that it has at this size, found without writing them. */
double pattern_bytes(const struct pattern *pattern, int64_t size);
void pattern_write(struct buffer *out, const struct pattern *pattern, int64_t size);

/* The list that a config's `input` takes. It is ASCII, and is also YAML. */
void pattern_add_json(struct json *json, const char *key, const struct pattern *pattern);
/* The same list as people write it: ["[", {repeat: "$i,"}]. */
NEVER_NULL char *pattern_text(const struct pattern *pattern);

#endif
