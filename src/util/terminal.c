#include "util/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define ERASE_LINE "\r\033[K"

bool terminal_is_interactive(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

size_t terminal_width(int fd)
{
    const char *columns = getenv("COLUMNS");
    int64_t given = 0;
    if (columns && number_parse_int(&given, columns) && given > 0)
        return (size_t)given;
    struct winsize window;
    return ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
}

void terminal_add(struct buffer *out, bool use_colour, enum style style, const char *text)
{
    static const char *const sequences[] = {
        [STYLE_BOLD] = "\033[1m",   [STYLE_FAINT] = "\033[2m",   [STYLE_RED] = "\033[31m",
        [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m", [STYLE_CYAN] = "\033[36m",
    };
    const bool is_styled = use_colour && style != STYLE_PLAIN && *text;
    if (is_styled)
        buffer_add_text(out, sequences[style]);
    text_add_clean(out, text);
    if (is_styled)
        buffer_add_text(out, "\033[m");
}

void terminal_addf(struct buffer *out, bool use_colour, enum style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    terminal_add(out, use_colour, style, buffer_text(&text));
    buffer_free(&text);
}

void terminal_say(const char *format, ...)
{
    struct buffer text = {0};
    struct buffer lines = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    if (terminal_is_interactive(STDERR_FILENO))
        buffer_add_text(&lines, ERASE_LINE);
    text_add_clean_lines(&lines, buffer_text(&text), "");
    file_write_fd(STDERR_FILENO, lines.data, lines.length);
    buffer_free(&text);
    buffer_free(&lines);
}

void terminal_show_progress(const char *text)
{
    if (!terminal_is_interactive(STDERR_FILENO))
        return;
    struct buffer line = {0};
    buffer_add_text(&line, ERASE_LINE);
    text_add_clean(&line, text);
    /* A line that wraps could not be erased. */
    const size_t room = terminal_width(STDERR_FILENO);
    const char *end = line.data + strlen(ERASE_LINE);
    for (size_t width = 0; *end && width + 2 < room;)
        width += text_char_width(text_next_char(&end));
    file_write_fd(STDERR_FILENO, line.data, (size_t)(end - line.data));
    buffer_free(&line);
}
