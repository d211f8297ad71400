#include "config/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "config/scan.h"
#include "util/text.h"

void pattern_splice(struct pattern *pattern, size_t at, size_t removed, const uint16_t *symbols,
                    size_t count)
{
    const size_t rest = pattern->length - at - removed;
    pattern->length = at + count + rest;
    pattern->symbols =
        array_reserve(pattern->symbols, &pattern->capacity, pattern->length + 1, sizeof(*symbols));
    memmove(pattern->symbols + at + count, pattern->symbols + at + removed,
            rest * sizeof(*symbols));
    if (count)
        memcpy(pattern->symbols + at, symbols, count * sizeof(*symbols));
}

void pattern_add(struct pattern *pattern, uint16_t symbol)
{
    *ARRAY_PUSH(pattern->symbols, pattern->length, pattern->capacity) = symbol;
}

void pattern_add_bytes(struct pattern *pattern, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        pattern_add(pattern, (unsigned char)bytes[i]);
}

static void add_variable(struct pattern *pattern, const char *reference,
                         const struct strlist *variables)
{
    char *name = scan_reference_name(reference);
    const char *value = strlist_lookup(variables, name);
    if (text_equal(name, "i"))
        pattern_add(pattern, PATTERN_COUNTER);
    else if (text_equal(name, "size"))
        pattern_add(pattern, PATTERN_SIZE);
    else if (value)
        pattern_add_bytes(pattern, value, strlen(value));
    free(name);
}

void pattern_add_text(struct pattern *pattern, const char *text, const struct strlist *variables)
{
    while (*text) {
        const char *digits = text_after(text, "${0x");
        if (digits && isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]) &&
            digits[2] == '}') {
            pattern_add(pattern, (uint16_t)strtoul(digits, NULL, 16));
            text = digits + 3;
        } else if (scan_reference_length(text)) {
            add_variable(pattern, text, variables);
            text += scan_reference_length(text);
        } else {
            pattern_add(pattern, (unsigned char)*text);
            text += text_after(text, "$$") ? 2 : 1;
        }
    }
}

void pattern_copy(struct pattern *out, const struct pattern *pattern)
{
    pattern_splice(out, 0, out->length, pattern->symbols, pattern->length);
}

void pattern_free(struct pattern *pattern)
{
    free(pattern->symbols);
    *pattern = (struct pattern){0};
}

size_t pattern_part_end(const struct pattern *pattern, size_t start)
{
    while (start < pattern->length && pattern->symbols[start] != PATTERN_BORDER)
        start++;
    return start;
}

/* The digits of all numbers from 0 up to, but without, `end`. */
static double digits_below(int64_t end)
{
    double digits = (double)end;
    for (int64_t power = 10; power < end; power *= 10)
        digits += (double)(end - power);
    return digits;
}

double pattern_bytes(const struct pattern *pattern, int64_t size)
{
    size_t size_digits = 1;
    for (int64_t rest = size; rest >= 10; rest /= 10)
        size_digits++;
    double bytes = 0;
    bool repeats = false;
    for (size_t i = 0; i < pattern->length; i++) {
        const int64_t times = repeats ? size : 1;
        if (pattern->symbols[i] == PATTERN_BORDER)
            repeats = !repeats;
        else if (pattern->symbols[i] == PATTERN_COUNTER)
            bytes += digits_below(times);
        else
            bytes +=
                (double)times * (double)(pattern->symbols[i] == PATTERN_SIZE ? size_digits : 1);
    }
    return bytes;
}

void pattern_write(struct buffer *out, const struct pattern *pattern, int64_t size)
{
    bool repeats = false;
    for (size_t start = 0, end = 0; start < pattern->length; start = end + 1, repeats = !repeats) {
        end = pattern_part_end(pattern, start);
        for (int64_t turn = 0; start < end && turn < (repeats ? size : 1); turn++) {
            for (size_t i = start; i < end; i++) {
                const uint16_t symbol = pattern->symbols[i];
                if (symbol < PATTERN_BORDER)
                    buffer_add_char(out, (char)symbol);
                else
                    buffer_printf(out, "%" PRId64, symbol == PATTERN_COUNTER ? turn : size);
            }
        }
    }
}

static void add_part_text(struct buffer *out, const uint16_t *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint16_t symbol = symbols[i], next = i + 1 < count ? symbols[i + 1] : ' ';
        const bool needs_braces = next < PATTERN_BORDER && (isalnum(next) || next == '_');
        if (symbol > PATTERN_BORDER)
            buffer_printf(out, needs_braces ? "${%s}" : "$%s",
                          symbol == PATTERN_COUNTER ? "i" : "size");
        else if (symbol == '$')
            buffer_add_text(out, "$$");
        else if (isprint(symbol) || symbol == '\n' || symbol == '\r' || symbol == '\t')
            buffer_add_char(out, (char)symbol);
        else
            buffer_printf(out, "${0x%02x}", symbol);
    }
}

/* The parts that stand once are at the even places. */
static void list_parts(struct strlist *parts, const struct pattern *pattern)
{
    for (size_t start = 0, end = 0; start < pattern->length; start = end + 1) {
        struct buffer text = {0};
        end = pattern_part_end(pattern, start);
        add_part_text(&text, pattern->symbols + start, end - start);
        strlist_take(parts, buffer_detach(&text));
    }
}

void pattern_add_json(struct json *json, const char *key, const struct pattern *pattern)
{
    struct strlist parts = {0};
    list_parts(&parts, pattern);
    json_open_array(json, key);
    for (size_t i = 0; i < parts.count; i++) {
        if (*parts.items[i] && i % 2) {
            json_open_object(json, NULL);
            json_text(json, "repeat", parts.items[i]);
            json_close_object(json);
        } else if (*parts.items[i]) {
            json_text(json, NULL, parts.items[i]);
        }
    }
    json_close_array(json);
    strlist_free(&parts);
}

char *pattern_text(const struct pattern *pattern)
{
    struct strlist parts = {0};
    struct buffer text = {0};
    list_parts(&parts, pattern);
    buffer_add_char(&text, '[');
    for (size_t i = 0; i < parts.count; i++) {
        if (!*parts.items[i])
            continue;
        buffer_printf(&text, "%s%s", text.length > 1 ? ", " : "", i % 2 ? "{repeat: " : "");
        json_text(&(struct json){&text}, NULL, parts.items[i]);
        buffer_add_text(&text, i % 2 ? "}" : "");
    }
    buffer_add_char(&text, ']');
    strlist_free(&parts);
    return buffer_detach(&text);
}
