/*
 * The text of a file, a pipe or stdin, as it comes and in constant memory. Whatever was saved
 * (UTF-8, UTF-16 or Latin-1; LF, CRLF or CR), readers see UTF-8 with LF, no byte order mark at the
 * start, and no NUL.
 *
 *     struct line line;
 *     int result;
 *     while ((result = input_next_line(&line, input)) > 0)
 *         if (!parse(line.text))
 *             return input_error(input, "expected a number");
 *     return result;
 */
#ifndef PERF_FORMATS_INPUT_H
#define PERF_FORMATS_INPUT_H

#include <sys/types.h>

#include "util/decode.h"
#include "util/error.h"

enum { INPUT_PEEK_BYTES = 64 << 10, INPUT_LINE_MAX = 16 << 20 };

struct input {
    const char *name; /* for messages: the path, or "stdin" */
    size_t line;      /* the number of the latest line taken, from 1 */

    /* private */
    int fd;
    off_t start; /* where reading began, or -1 in a pipe */
    enum text_encoding encoding;
    struct buffer raw;  /* read, but not yet decoded */
    struct buffer text; /* decoded; what lies before `taken` was handed out */
    size_t taken;
    bool is_at_end, is_after_cr, is_at_nul;
};

/* It points into the input until the next call. The reader may change it in place. */
struct line {
    char *text; /* ends in NUL, without the line's end */
    size_t length;
    bool is_cut; /* the input ended before the line did */
};

/* "-" is stdin. `path` must outlive the input. Close `out` whatever the result. */
int input_open(struct input *out, const char *path);
/* The same for what follows `offset` in a file. Lines count from there. */
int input_open_at(struct input *out, const char *path, off_t offset);
/* The same for text that is decoded already. It takes a copy. */
void input_open_text(struct input *out, const char *name, const char *text);
void input_close(struct input *input);
/* Goes back to before the first line, if the input is a file. */
bool input_rewind(struct input *input);

/* Before any line is taken: all the text, or INPUT_PEEK_BYTES or more of it. It ends in NUL. */
NEVER_NULL const char *input_peek(const struct input *input);
/* Adds all that is left, for formats that are not read by line. Refuses more than `limit`. */
int input_read_rest(struct buffer *out, struct input *input, size_t limit);

/* Returns 1 for a line, 0 at the end, or a negative code. It copies nothing. */
int input_next_line(struct line *out, struct input *input);

/* Takes out the sequences that colour a terminal's text, which the logs of CI keep. */
void line_drop_colours(struct line *line);

/* Sets an error at the latest line. */
#define input_error(input, ...) \
    (error_record(__VA_ARGS__), error_prefix("%s:%zu", (input)->name, (input)->line))

#endif
