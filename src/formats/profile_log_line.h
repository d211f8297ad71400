/*
 * One line of a profile.log. log_line_parse takes any spelling. log_time_alike is the fast
 * way for the lines that follow, which nearly always differ only in the name and the fraction.
 */
#ifndef PERF_FORMATS_PROFILE_LOG_LINE_H
#define PERF_FORMATS_PROFILE_LOG_LINE_H

#include <endian.h>
#include <stdint.h>

#include "formats/input.h"

enum { LOG_MICRO_DIGITS = 6, LOG_NANO_DIGITS = 9 };
/* A tail is long enough that two words can be read at the start of any name before it. */
enum { LOG_TAIL_MIN = 16, LOG_TAIL_MAX = 48 };

typedef unsigned char log_bytes __attribute__((vector_size(16)));

/* What a fraction of other than six or nine digits means. */
enum log_fractions { LOG_UNPADDED_MICROS, LOG_UNPADDED_NANOS, LOG_DECIMALS };

/* How a log is spelt, as far as its lines have shown. */
struct log_spelling {
    enum log_fractions fractions;
    char end_word[sizeof("END")];

    /*
     * The tail is what followed the name in the latest line: " -- time : 1375041850.230101s". For
     * each of the LOG_TAIL_MAX bytes before a line's end: its least value, and how much more it
     * may be. That is 0 in the tail, 9 in the fraction, and 255 before the tail.
     */
    log_bytes least[3], leeway[3];
    size_t tail_length; /* 0 if it is of no use */
    size_t after_fraction;
    uint64_t digit_mask; /* for the word that ends the fraction */
    uint64_t ninth_mask; /* for the byte before that */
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

/* Eight digits at once, a byte each, the highest first. */
static inline int64_t log_digits_value(uint64_t word)
{
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    return (int64_t)((word * (UINT64_C(10000) << 32 | 1)) >> 32);
}

static inline log_bytes log_misfits(const struct log_spelling *spelling, const char *end, size_t i)
{
    log_bytes bytes;
    memcpy(&bytes, end - LOG_TAIL_MAX + i * sizeof(bytes), sizeof(bytes));
    return (log_bytes)(bytes - spelling->least[i] > spelling->leeway[i]);
}

/*
 * The time of the line that stops at `end`, or -1 unless its tail is like the latest parsed one.
 * It reads the LOG_TAIL_MAX bytes before `end`.
 */
static inline int64_t log_time_alike(const struct log_spelling *spelling, const char *end)
{
    const log_bytes misfits = log_misfits(spelling, end, 0) | log_misfits(spelling, end, 1) |
                              log_misfits(spelling, end, 2);
    uint64_t halves[2];
    memcpy(halves, &misfits, sizeof(halves));
    if (halves[0] | halves[1])
        return -1;
    const char *digits = end - spelling->after_fraction - 8;
    const int64_t ninth = (int64_t)((unsigned char)digits[-1] & spelling->ninth_mask);
    const int64_t rest = log_digits_value(log_word(digits) & spelling->digit_mask);
    return spelling->second_ns + (ninth * 100000000 + rest) * spelling->unit_ns;
}

#endif
