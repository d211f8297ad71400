#include "util/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/text.h"

static void add_quoted(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    while (*text) {
        const uint32_t character = text_next_char(&text);
        if (character == '"' || character == '\\') {
            buffer_add_char(out, '\\');
            buffer_add_char(out, (char)character);
        } else if (character == '\n' || character == '\r' || character == '\t') {
            buffer_add_text(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
        } else if (character < 0x20 || (character >= 0x7F && character < 0xA0)) {
            buffer_printf(out, "\\u%04" PRIx32, character);
        } else {
            text_add_char(out, character);
        }
    }
    buffer_add_char(out, '"');
}

static struct buffer *begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        buffer_add_char(json->out, ',');
    json->needs_comma = true;
    if (key) {
        add_quoted(json->out, key);
        buffer_add_char(json->out, ':');
    }
    return json->out;
}

void json_open_object(struct json *json, const char *key)
{
    buffer_add_char(begin_value(json, key), '{');
    json->needs_comma = false;
}

void json_close_object(struct json *json)
{
    buffer_add_char(json->out, '}');
    json->needs_comma = true;
}

void json_open_array(struct json *json, const char *key)
{
    buffer_add_char(begin_value(json, key), '[');
    json->needs_comma = false;
}

void json_close_array(struct json *json)
{
    buffer_add_char(json->out, ']');
    json->needs_comma = true;
}

void json_null(struct json *json, const char *key)
{
    buffer_add_text(begin_value(json, key), "null");
}

void json_text(struct json *json, const char *key, const char *text)
{
    if (text)
        add_quoted(begin_value(json, key), text);
    else
        json_null(json, key);
}

void json_number(struct json *json, const char *key, double value)
{
    if (isfinite(value))
        buffer_add_text(begin_value(json, key), number_exact(value).text);
    else
        json_null(json, key);
}

void json_int(struct json *json, const char *key, int64_t value)
{
    buffer_printf(begin_value(json, key), "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    buffer_add_text(begin_value(json, key), value ? "true" : "false");
}

void json_numbers(struct json *json, const char *key, const double *values, size_t count)
{
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_number(json, NULL, values[i]);
    json_close_array(json);
}

void json_strings(struct json *json, const char *key, const struct strlist *list)
{
    json_open_array(json, key);
    for (size_t i = 0; i < list->count; i++)
        json_text(json, NULL, list->items[i]);
    json_close_array(json);
}

void json_pairs(struct json *json, const char *key, const struct strlist *pairs)
{
    json_open_object(json, key);
    for (size_t i = 0; i < pairs->count; i++) {
        const char *pair = pairs->items[i];
        const size_t length = strcspn(pair, "=");
        char *name = xstrndup(pair, length);
        json_text(json, name, pair + length + (pair[length] == '='));
        free(name);
    }
    json_close_object(json);
}
