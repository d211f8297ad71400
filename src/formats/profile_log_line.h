/*
 * One line of a profile.log. log_line_parse takes any spelling. log_line_parse_alike is the fast
 * way for the lines that follow, which nearly always differ only in the name and the fraction.
 */
#ifndef PERF_FORMATS_PROFILE_LOG_LINE_H
#define PERF_FORMATS_PROFILE_LOG_LINE_H

#include <endian.h>
#include <stdint.h>

#include "formats/input.h"

enum { LOG_MICRO_DIGITS = 6, LOG_NANO_DIGITS = 9 };
/* A tail is long enough that two words can be read at the start of any name before it. */
enum { LOG_TAIL_MIN = 16, LOG_TAIL_MAX = 64 };

/* What a fraction of other than six or nine digits means. */
enum log_fractions { LOG_UNPADDED_MICROS, LOG_UNPADDED_NANOS, LOG_DECIMALS };

/* How a log is spelt, as far as its lines have shown. */
struct log_spelling {
    enum log_fractions fractions;
    char end_word[sizeof("END")];

    /* What followed the name in the latest line: " -- time : 1375041850.230101s". */
    char tail[LOG_TAIL_MAX];
    size_t tail_length; /* 0 if it is of no use */
    size_t fraction_at, digits;
    int64_t second_ns, unit_ns;
};

enum log_line_kind {
    LOG_LINE_EVENT,
    LOG_LINE_BLANK,    /* or a comment */
    LOG_LINE_TEXT,     /* it lacks "-- time :" */
    LOG_LINE_CUT,      /* it stops within the time */
    LOG_LINE_NEGATIVE, /* an event but for its time */
    LOG_LINE_MALFORMED,
};

struct log_line {
    const char *name; /* in the line, and so without a NUL */
    size_t name_length;
    int64_t time_ns;
    bool is_unpadded;
};

/* Learns from the start of a log. */
void log_spelling_init(struct log_spelling *out, const char *start);
enum log_line_kind log_line_parse(struct log_line *out, struct log_spelling *spelling,
                                  const char *text, size_t length);
/* Whether the name holds the start of another line, as when a run was appended to a cut one. */
bool log_line_is_spliced(const struct log_line *line);

static inline uint64_t log_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return le64toh(word);
}

/* The same, with zeros after the first `count` bytes. */
static inline uint64_t log_word_start(const char *bytes, size_t count)
{
    const size_t half = 4 * (count < 8 ? count : 8); /* a shift by 64 is undefined */
    return log_word(bytes) & ~(UINT64_MAX << half << half);
}

/* The last `count` (1 to 8) of the eight bytes before `end` as a number, or -1. */
static inline int64_t log_digits_before(const char *end, size_t count)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = (log_word(end - 8) ^ ones * '0') & UINT64_MAX << 8 * (8 - count);
    if ((word | (word + ones * 6)) & ones * 0xF0)
        return -1;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (int64_t)((word * 10000 + (word >> 32)) & UINT32_MAX);
}

/* Returns false unless the line ends as the latest parsed one did. The name is not trimmed. */
static inline bool log_line_parse_alike(struct log_line *out, const struct log_spelling *spelling,
                                        const char *text, size_t length)
{
    if (!spelling->tail_length || length <= spelling->tail_length)
        return false;
    const char *tail = text + length - spelling->tail_length;
    const size_t from = spelling->fraction_at;
    const size_t to = from + spelling->digits;
    uint64_t difference = log_word(tail + from - 8) ^ log_word(spelling->tail + from - 8);
    for (size_t i = 0; i + 8 < from; i += 8)
        difference |= log_word(tail + i) ^ log_word(spelling->tail + i);
    for (size_t i = to; i < spelling->tail_length; i++)
        difference |= (unsigned char)(tail[i] ^ spelling->tail[i]);
    const bool has_ninth = spelling->digits == LOG_NANO_DIGITS;
    const int64_t ninth = has_ninth ? tail[from] - '0' : 0;
    const int64_t rest = log_digits_before(tail + to, spelling->digits - has_ninth);
    if (difference || rest < 0 || ninth < 0 || ninth > 9)
        return false;
    *out = (struct log_line){text, (size_t)(tail - text),
                             spelling->second_ns + (ninth * 100000000 + rest) * spelling->unit_ns};
    return true;
}

#endif
