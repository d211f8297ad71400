#include "config/source.h"

#include <stdlib.h>

#include "util/decode.h"
#include "util/error.h"
#include "util/text.h"

enum { NO_BREAK_SPACE = 0xA0 };

/* 8-bit text is copied as it is, so that a line that is not UTF-8 can be refused. */
static int add_utf8(struct buffer *out, const char *bytes, size_t length)
{
    const enum text_encoding encoding = decode_detect(bytes, length);
    struct buffer raw = {0};
    buffer_add(encoding == ENCODING_8_BIT ? out : &raw, bytes, length);
    const int result = raw.length ? decode_text(out, &raw, encoding, true) : 0;
    buffer_free(&raw);
    return result;
}

/* libyaml takes a tab for indentation even on a line that is blank or only a comment. */
static const char *skip_idle_tabs(const char *line)
{
    const char *rest = line + strspn(line, " \t");
    const bool is_blank = !*rest || *rest == '\r' || *rest == '\n';
    const bool has_tab = line[strspn(line, " ")] == '\t';
    return (is_blank && has_tab) || (*rest == '#' && *line == '\t') ? rest : line;
}

/* Copies one line without its end, and returns what is wrong with it, or NULL. */
static const char *copy_line(struct buffer *out, const char **cursor, const char *end)
{
    const char *at = skip_idle_tabs(*cursor);
    const char *content = at + strspn(at, " \t");
    const bool is_comment = *content == '#';
    while (at < end && *at != '\n' && *at != '\r') {
        const char *start = at;
        const uint32_t character = text_next_char(&at);
        const bool is_malformed = character == TEXT_REPLACEMENT && at - start == 1;
        if (is_malformed && !is_comment)
            return "this line is not valid UTF-8; save the file as UTF-8";
        if (!character)
            return "this line holds a NUL character; save the file as plain UTF-8 text";
        if (character == NO_BREAK_SPACE && start == content)
            return "this line is indented with a no-break space; use ordinary spaces";
        text_add_char(out, character);
    }
    *cursor = at;
    return NULL;
}

int source_decode(struct buffer *out, const char *bytes, size_t length, const char *path)
{
    if (length > SOURCE_BYTES_MAX)
        return error_set("%s: a config may have at most %d bytes", path, SOURCE_BYTES_MAX);
    struct buffer utf8 = {0};
    int result = add_utf8(&utf8, bytes, length);
    const char *at = buffer_text(&utf8);
    const char *end = at + utf8.length;
    for (size_t line = 1; at < end && !result; line++) {
        while (text_after(at, UTF8_BYTE_ORDER_MARK))
            at += strlen(UTF8_BYTE_ORDER_MARK);
        const char *problem = copy_line(out, &at, end);
        if (problem)
            result = error_set("%s:%zu: %s", path, line, problem);
        at += text_after(at, "\r\n") ? 2 : at < end;
        buffer_add_char(out, '\n');
    }
    buffer_free(&utf8);
    return result;
}

static const char *hint_for_value(const char *value)
{
    const char *bracket = strpbrk(value, "]}");
    if (strchr("*&!%@`", *value) || (strchr("|>", *value) && strchr(value, ' ')))
        return "a value that starts with one of * & ! % @ ` | > needs quotes around it";
    if (*value == '"' && strchr(value, '\\'))
        return "a backslash is an escape inside double quotes; put the value in single quotes";
    if (*value == '"' || *value == '\'')
        return "a value that starts with a quote must end with it; put the whole value in quotes";
    if (*value != '[' && *value != '{')
        return strstr(value, ": ") || text_ends_with(value, ":")
                   ? "a value that holds ': ' needs quotes around it"
                   : NULL;
    if (!bracket)
        return "close the bracket, or put the value in quotes if it is text";
    if (strstr(value, "${") || strpbrk(value, "*?"))
        return "inside [...] and {...}, put quotes around an item that holds { } * or ?";
    return "text that starts with { or [ needs quotes around it, and a variable is written $name";
}

static const char *hint_for_line(const char *line, size_t column)
{
    const char *start = line;
    if (text_after(line, "<<<<<<<") || text_after(line, "=======") || text_after(line, ">>>>>>>"))
        return "resolve the merge conflict";
    line += strspn(line, " ");
    if (*line == '\t' || text_after(line, "-\t"))
        return "indent with spaces, since YAML does not allow tabs";
    if (!*line || *line == '#')
        return NULL;
    const char *value = strstr(line, ": ");
    if (!value && *line != '-')
        return text_ends_with(line, ":")
                   ? NULL
                   : "write 'key: value', with a space after the colon, or start a comment with #";
    value = value ? value + 1 : line + 1;
    value += strspn(value, " ");
    return *value && column >= (size_t)(value - start) ? hint_for_value(value) : NULL;
}

const char *source_hint(size_t *line, const char *text, size_t column)
{
    const char *hint = NULL;
    const char *hint_above = NULL;
    size_t above = 0;
    for (size_t number = 1; number <= *line && *text; number++) {
        char *copy = xstrndup(text, strcspn(text, "\n"));
        const char first = copy[strspn(copy, " ")];
        if (number == *line) {
            hint = hint_for_line(copy, column);
        } else if (first && first != '#') {
            hint_above = hint_for_line(copy, 0);
            above = number;
        }
        text += strlen(copy) + 1;
        free(copy);
    }
    if (hint)
        return hint;
    if (!hint_above)
        return "check the indentation, here and on the line above";
    *line = above;
    return hint_above;
}
