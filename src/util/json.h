/*
 * The JSON writer. It places commas, escapes text, and prints doubles so that they read back
 * unchanged, which cJSON's printer does not.
 *
 *     struct json json = {.out = &buffer};
 *     json_open_object(&json, NULL);
 *     json_text(&json, "job", name);
 *     json_close_object(&json);
 *
 * `key` is NULL at the top and inside arrays. NULL text, NaN and infinities are written as null.
 */
#ifndef PERF_UTIL_JSON_H
#define PERF_UTIL_JSON_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"
#include "util/strlist.h"

struct json {
    struct buffer *out; /* may be emptied between calls, to stream */
    bool needs_comma;
};

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, double value);
void json_int(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
void json_numbers(struct json *json, const char *key, const double *values, size_t count);
void json_strings(struct json *json, const char *key, const struct strlist *list);
/* Writes a list of NAME=VALUE as an object. */
void json_pairs(struct json *json, const char *key, const struct strlist *pairs);

#endif
