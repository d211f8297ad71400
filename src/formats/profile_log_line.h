/* Parses one line of a profile.log, in any of the spellings that loggers use. */
#ifndef PERF_FORMATS_PROFILE_LOG_LINE_H
#define PERF_FORMATS_PROFILE_LOG_LINE_H

#include <stdint.h>

#include "formats/input.h"

enum { LOG_MICRO_DIGITS = 6, LOG_NANO_DIGITS = 9 };

/* What a fraction of other than six or nine digits means. */
enum log_fractions { LOG_UNPADDED_MICROS, LOG_UNPADDED_NANOS, LOG_DECIMALS };

/* How a log is spelt, as far as its lines have shown. */
struct log_spelling {
    enum log_fractions fractions;
    char end_word[sizeof("END")];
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

#endif
