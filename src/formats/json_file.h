/*
 * A JSON file of another tool, parsed by cJSON and kept with its text, so that an error about any
 * value can name its line. It makes up for what cJSON lacks: NaN and Infinity are read as null,
 * text before and after the document is passed over, and a second document is an error.
 *
 *     struct json_file file;
 *     int result = json_file_read(&file, input);
 *     const cJSON *rows = json_member(file.root, "results");
 *     if (!result && !cJSON_IsArray(rows))
 *         result = json_file_error(&file, rows, "results must be a list");
 *     json_file_free(&file);
 */
#ifndef PERF_FORMATS_JSON_FILE_H
#define PERF_FORMATS_JSON_FILE_H

#include <cJSON.h>

#include "formats/input.h"

/* github-action-benchmark keeps its JSON in a script, which assigns it to this. */
#define JSON_SCRIPT_VARIABLE "window.BENCHMARK_DATA"

enum {
    JSON_FILE_BYTES_MAX = 256 << 20,
    JSON_FILE_VALUES_MAX = 10000000, /* keys count too; cJSON needs some 80 bytes for each */
    JSON_FILE_DEPTH_MAX = 64,
};

struct json_file {
    const char *name;
    cJSON *root; /* an object, or a list that starts with one */

    /* private */
    struct buffer text;
    size_t start;
};

/* Reads all that is left of the input. Free `out` whatever the result. */
int json_file_read(struct json_file *out, struct input *input);
void json_file_free(struct json_file *file);

/* For `detect`: whether `start`, which may be cut anywhere, has this key at this depth. The root's
 * keys are at 1. */
bool json_start_has_key(const char *start, const char *key, size_t depth);

/* For `detect`: whether its first values open with these brackets, as in "[{". */
bool json_start_opens(const char *start, const char *brackets);

/* The line where a value of the file begins; for NULL, where the document does. It is slow. */
size_t json_file_line(const struct json_file *file, const cJSON *value);
/* Sets an error at that line. */
#define json_file_error(file, value, ...) \
    (error_record(__VA_ARGS__), error_prefix("%s:%zu", (file)->name, json_file_line(file, value)))

/* A member by its exact name, or else in another letter case. NULL if `object` is not one. */
const cJSON *json_member(const cJSON *object, const char *key);
/* Its text, or NULL. */
const char *json_member_text(const cJSON *object, const char *key);
/* The same, with `fallback` in place of NULL and of "". */
const char *json_member_text_or(const cJSON *object, const char *key, const char *fallback);
/* Its value if that is a finite number, or NaN. */
double json_member_number(const cJSON *object, const char *key);

/* The first item of a list or member of an object, which links to the `next`; or NULL. */
static inline const cJSON *json_first(const cJSON *list)
{
    return list ? list->child : NULL;
}

#endif
