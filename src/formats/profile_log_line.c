#include "formats/profile_log_line.h"

#include <strings.h>

#include "util/number.h"

/* The most that leaves room for a fraction in 64 bits of nanoseconds. */
#define SECONDS_MAX (INT64_MAX / NS_PER_SECOND - 1)

enum { WHOLE_DIGITS_MAX = 18 }; /* so many cannot overflow */

/* Where the parts of a line are. */
struct parts {
    const char *name, *name_end;
    uint64_t seconds; /* above SECONDS_MAX if they are too many */
    const char *fraction;
    size_t digits;
    uint64_t fraction_value; /* of its first LOG_NANO_DIGITS digits */
};

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* Returns the end of the digits, whose number is that of the first `most` of them. */
static inline const char *read_digits(uint64_t *out, const char *at, const char *end, size_t most)
{
    const char *last = (size_t)(end - at) > most ? at + most : end;
    uint64_t number = 0;
    for (; at < last && *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    *out = number;
    return at;
}

static const char *trim_end(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return end;
}

/* Where `word` starts if the text ends in it, blanks aside; or NULL, as for an `end` of NULL. */
static inline const char *strip_word(const char *start, const char *end, const char *word)
{
    const size_t length = strlen(word);
    if (!end)
        return NULL;
    end = trim_end(start, end);
    if ((size_t)(end - start) < length)
        return NULL;
    end -= length;
    return memcmp(end, word, length) == 0 || strncasecmp(end, word, length) == 0 ? end : NULL;
}

/* The start of the "-- time" before `colon`, or NULL. */
static const char *find_mark(const char *start, const char *colon)
{
    return strip_word(start, strip_word(start, colon, "time"), "--");
}

static enum log_line_kind split_time(struct parts *parts, const char *at, const char *end)
{
    const bool is_negative = at < end && *at == '-';
    const char *seconds = at += is_negative;
    while (at < end && *at == '0')
        at++;
    at = read_digits(&parts->seconds, at, end, WHOLE_DIGITS_MAX);
    const bool has_seconds = at > seconds;
    at += at < end && (*at == '.' || *at == ',');
    if (is_negative || (at < end && *at == '-'))
        return LOG_LINE_NEGATIVE;
    parts->fraction = at;
    at = read_digits(&parts->fraction_value, at, end, LOG_NANO_DIGITS);
    parts->digits = (size_t)(at - parts->fraction);
    at = skip_blanks(at, end);
    if (at == end)
        return LOG_LINE_CUT;
    return at + 1 == end && (*at == 's' || *at == 'S') && has_seconds ? LOG_LINE_EVENT
                                                                      : LOG_LINE_MALFORMED;
}

/* It works from the end, because a name may hold anything. */
static enum log_line_kind split_line(struct parts *out, const char *text, size_t length)
{
    const size_t mark_length = strlen(UTF8_BYTE_ORDER_MARK);
    const bool has_mark = length >= mark_length && !memcmp(text, UTF8_BYTE_ORDER_MARK, mark_length);
    const char *end = trim_end(text, text + length);
    const char *start = skip_blanks(text + (has_mark ? mark_length : 0), end);
    if (start == end || *start == '#')
        return LOG_LINE_BLANK;
    const char *colon = memrchr(start, ':', (size_t)(end - start));
    const char *mark = find_mark(start, colon);
    if (!mark)
        return LOG_LINE_TEXT;
    *out = (struct parts){.name = start, .name_end = trim_end(start, mark)};
    return out->name == out->name_end ? LOG_LINE_MALFORMED
                                      : split_time(out, skip_blanks(colon + 1, end), end);
}

static bool has_usual_digits(const struct parts *parts)
{
    return parts->digits == LOG_MICRO_DIGITS || parts->digits == LOG_NANO_DIGITS;
}

/* A number printed without padding never starts with a zero. */
static void learn_fractions(struct log_spelling *spelling, const struct parts *parts)
{
    if (has_usual_digits(parts))
        return;
    if (parts->digits > LOG_NANO_DIGITS || (parts->digits > 1 && *parts->fraction == '0'))
        spelling->fractions = LOG_DECIMALS;
    else if (parts->digits > LOG_MICRO_DIGITS && spelling->fractions == LOG_UNPADDED_MICROS)
        spelling->fractions = LOG_UNPADDED_NANOS;
}

void log_spelling_init(struct log_spelling *out, const char *start)
{
    const size_t word_length = sizeof(out->end_word) - 1;
    *out = (struct log_spelling){0};
    while (*start) {
        struct parts parts;
        const size_t length = strcspn(start, "\n");
        if (split_line(&parts, start, length) == LOG_LINE_EVENT) {
            learn_fractions(out, &parts);
            /* If the log has "END" in capitals, other spellings are names of functions. */
            if ((size_t)(parts.name_end - parts.name) == word_length &&
                strncasecmp(parts.name, "END", word_length) == 0 &&
                strcmp(out->end_word, "END") != 0)
                memcpy(out->end_word, parts.name, word_length);
        }
        start += length + (start[length] == '\n');
    }
    if (!*out->end_word)
        memcpy(out->end_word, "END", word_length);
}

/* The nanoseconds that the last digit of a fraction stands for. */
static int64_t unit_of(enum log_fractions fractions, size_t digits)
{
    int64_t unit_ns = 1;
    if (fractions == LOG_UNPADDED_NANOS)
        return unit_ns;
    if (fractions == LOG_UNPADDED_MICROS && digits < LOG_MICRO_DIGITS)
        digits = LOG_MICRO_DIGITS;
    for (; digits < LOG_NANO_DIGITS; digits++)
        unit_ns *= 10;
    return unit_ns;
}

enum log_line_kind log_line_parse(struct log_line *out, struct log_spelling *spelling,
                                  const char *text, size_t length)
{
    struct parts parts;
    const enum log_line_kind kind = split_line(&parts, text, length);
    if (kind != LOG_LINE_EVENT)
        return kind;
    if (parts.seconds > SECONDS_MAX)
        return LOG_LINE_MALFORMED;
    learn_fractions(spelling, &parts);
    const size_t digits = parts.digits < LOG_NANO_DIGITS ? parts.digits : LOG_NANO_DIGITS;
    const int64_t unit_ns = unit_of(spelling->fractions, digits);
    const size_t padded_digits = unit_ns == 1 ? LOG_NANO_DIGITS : LOG_MICRO_DIGITS;
    *out = (struct log_line){parts.name, (size_t)(parts.name_end - parts.name),
                             (int64_t)parts.seconds * NS_PER_SECOND +
                                 (int64_t)parts.fraction_value * unit_ns,
                             .is_unpadded = spelling->fractions != LOG_DECIMALS && parts.digits &&
                                            parts.digits < padded_digits};
    return LOG_LINE_EVENT;
}

bool log_line_is_spliced(const struct log_line *line)
{
    static const char mark[] = " -- time :";
    return line->name_length >= sizeof(mark) - 1 && memchr(line->name, ':', line->name_length) &&
           memmem(line->name, line->name_length, mark, sizeof(mark) - 1) != NULL;
}
