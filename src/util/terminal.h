/* The terminal: colours, width, and what we say on stderr. Users' text is cleaned on the way. */
#ifndef PERF_UTIL_TERMINAL_H
#define PERF_UTIL_TERMINAL_H

#include <stdbool.h>

#include "util/buffer.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN,
};

/* Whether `fd` is a terminal that understands escape sequences. */
bool terminal_is_interactive(int fd);
/* Its columns: $COLUMNS, else what the terminal says, else 80. */
size_t terminal_width(int fd);

/* Adds cleaned text, in `style` when `use_colour` is set. */
void terminal_add(struct buffer *out, bool use_colour, enum style style, const char *text);
void terminal_addf(struct buffer *out, bool use_colour, enum style style, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Prints whole lines to stderr, in place of the progress line if there is one. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Shows one line that the next call overwrites, when stderr is a terminal. "" removes it. */
void terminal_show_progress(const char *text);

#endif
