#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

bool text_equal(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

const char *text_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_is_hex(const char *text, size_t digits)
{
    return text && strspn(text, TEXT_HEX_DIGITS) == digits && !text[digits];
}

bool text_is_one_of(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (strcmp(text, *choices) == 0)
            return true;
    return false;
}

bool text_starts_with_one_of(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (**prefixes == *text && text_after(text, *prefixes))
            return true;
    }
    return false;
}

bool text_matches(const char *glob, const char *text)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (*glob == '?') {
            glob++;
            text_next_char(&text);
        } else if (*glob == *text) {
            glob++;
            text++;
        } else if (after_star) {
            glob = after_star;
            text_next_char(&retry);
            text = retry;
        } else {
            return false;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

size_t text_distance(const char *left, const char *right)
{
    enum { COMPARED_MAX = 128 }; /* longer words are judged by their start */
    const size_t rows = strnlen(left, COMPARED_MAX);
    const size_t columns = strnlen(right, COMPARED_MAX);
    size_t edits[3][COMPARED_MAX + 1] = {{0}};
    for (size_t j = 0; j <= columns; j++)
        edits[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = edits[i % 3];
        const size_t *above = edits[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            const size_t change = above[j - 1] + !same_letter(left[i - 1], right[j - 1]);
            row[j] = smaller(change, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(left[i - 1], right[j - 2]) &&
                same_letter(left[i - 2], right[j - 1]))
                row[j] = smaller(row[j], edits[(i - 2) % 3][j - 2] + 1);
        }
    }
    return edits[rows % 3][columns];
}

const char *text_nearest(const char *word, const char *const *choices)
{
    const size_t length = strlen(word);
    const char *nearest = NULL;
    size_t fewest = 2 + length / 4;
    for (; *choices; choices++) {
        size_t edits = text_distance(word, *choices);
        if (length >= 3 && text_after(*choices, word))
            edits = smaller(edits, 1);
        if (edits < fewest) {
            fewest = edits;
            nearest = *choices;
        }
    }
    return nearest;
}

char *text_suggest(const char *word, const char *const *choices)
{
    enum { LISTED_MAX = 24 };
    const char *nearest = text_nearest(word, choices);
    if (nearest)
        return xformat("did you mean '%s'?", nearest);
    struct buffer list = {0};
    buffer_add_text(&list, *choices ? "choose from " : "there are none");
    for (size_t i = 0; choices[i] && i <= LISTED_MAX; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", i < LISTED_MAX ? choices[i] : "...");
    return buffer_detach(&list);
}

uint32_t text_next_char(const char **cursor)
{
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)*cursor, -1, &character);
    *cursor += length > 0 ? length : 1;
    return length > 0 ? (uint32_t)character : TEXT_REPLACEMENT;
}

void text_add_char(struct buffer *out, uint32_t character)
{
    utf8proc_uint8_t bytes[4];
    buffer_add(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)character, bytes));
}

static bool is_harmful(uint32_t character)
{
    const bool is_control = character < 0x20 || (character >= 0x7F && character < 0xA0);
    const bool reorders = (character >= 0x202A && character <= 0x202E) ||
                          (character >= 0x2066 && character <= 0x2069);
    const bool barred_from_xml = character == 0xFFFE || character == 0xFFFF;
    return is_control || reorders || barred_from_xml;
}

/* A harmful character is shown as one replacement character. */
size_t text_char_width(uint32_t character)
{
    return is_harmful(character) ? 1 : (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += text_char_width(text_next_char(&text));
    return width;
}

static void add_harmless(struct buffer *out, uint32_t character)
{
    if (character == '\t' || character == '\n' || character == '\r')
        buffer_add_char(out, ' ');
    else
        text_add_char(out, is_harmful(character) ? TEXT_REPLACEMENT : character);
}

void text_add_valid(struct buffer *out, const char *text)
{
    buffer_reserve(out, strlen(text));
    while (*text)
        text_add_char(out, text_next_char(&text));
}

void text_copy_valid(char *out, size_t size, const char *text)
{
    struct buffer valid = {0};
    text_add_valid(&valid, text);
    size_t length = valid.length < size ? valid.length : size - 1;
    while ((valid.data[length] & 0xC0) == 0x80)
        length--;
    memcpy(out, valid.data, length);
    out[length] = '\0';
    buffer_free(&valid);
}

void text_add_clean(struct buffer *out, const char *text)
{
    const char *plain = text;
    while (*text >= ' ' && *text <= '~')
        text++;
    buffer_add(out, plain, (size_t)(text - plain));
    while (*text)
        add_harmless(out, text_next_char(&text));
}

void text_add_clean_lines(struct buffer *out, const char *text, const char *indent)
{
    while (*text) {
        buffer_add_text(out, indent);
        while (*text && *text != '\n') {
            if (text[0] == '\033' && text[1] == '[') {
                text += 2 + strspn(text + 2, "0123456789;?");
                text += isalpha((unsigned char)*text) != 0;
            } else if (text[0] == '\r' && text[1] == '\n') {
                text++;
            } else {
                add_harmless(out, text_next_char(&text));
            }
        }
        text += *text == '\n';
        buffer_add_char(out, '\n');
    }
}

bool text_is_shell_safe(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+./:,=@%", *at))
            return false;
    return *word != '\0';
}

void text_add_shell_quoted(struct buffer *out, const char *word)
{
    if (text_is_shell_safe(word)) {
        buffer_add_text(out, word);
        return;
    }
    buffer_add_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_add_text(out, "'\\''");
        else
            buffer_add_char(out, *word);
    }
    buffer_add_char(out, '\'');
}
