#include "formats/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/text.h"

/* Small enough for the passes over a chunk to stay in the cache. */
enum { CHUNK_BYTES = 64 << 10 };

/* Adds a whole chunk to `to`, or all that is left. */
static int read_chunk(struct buffer *to, struct input *input)
{
    char *room = buffer_reserve(to, CHUNK_BYTES);
    size_t length = 0;
    while (length < CHUNK_BYTES && !input->is_at_end) {
        const ssize_t got = read(input->fd, room + length, CHUNK_BYTES - length);
        if (got < 0)
            return error_set_errno("cannot read %s", input->name);
        length += (size_t)got;
        input->is_at_end = got == 0;
    }
    buffer_resize(to, to->length + length);
    return 0;
}

static bool is_ascii(const char *bytes, size_t length)
{
    enum { BLOCK = 256 }; /* compilers turn a loop of a fixed length into vector code */
    unsigned char bits = 0;
    size_t i = 0;
    for (; i + BLOCK <= length; i += BLOCK)
#pragma GCC unroll 16
        for (size_t j = 0; j < BLOCK; j++)
            bits |= (unsigned char)bytes[i + j];
    for (; i < length; i++)
        bits |= (unsigned char)bytes[i];
    return bits < 0x80;
}

/* Turns CRLF and CR into LF from `start` on, and cuts the text at a NUL. */
static void tidy_text(struct input *input, size_t start)
{
    char *to = input->text.data + start;
    const char *from = to;
    const char *end = from + strlen(from);
    input->is_at_nul = end != input->text.data + input->text.length;
    while (from < end) {
        from += input->is_after_cr && *from == '\n';
        const char *cr = memchr(from, '\r', (size_t)(end - from));
        const size_t length = (size_t)((cr ? cr : end) - from);
        if (to != from)
            memmove(to, from, length);
        input->is_after_cr = cr != NULL;
        if (cr)
            to[length] = '\n';
        to += length + input->is_after_cr;
        from += length + input->is_after_cr;
    }
    buffer_resize(&input->text, (size_t)(to - input->text.data));
}

/* Drops the text that was taken, and adds more. ASCII is read straight into its place. */
static int fill(struct input *input)
{
    struct buffer *text = &input->text;
    if (input->is_at_nul)
        return error_set("%s:%zu: a NUL byte, so this is not text; was the file damaged?",
                         input->name, input->line + 1);
    buffer_drop_start(text, input->taken);
    input->taken = 0;
    const size_t start = text->length;
    const bool is_direct = input->encoding == ENCODING_8_BIT && !input->raw.length;
    if (read_chunk(is_direct ? text : &input->raw, input) < 0)
        return ERROR_FAILED;
    if (is_direct && !is_ascii(text->data + start, text->length - start)) {
        buffer_add(&input->raw, text->data + start, text->length - start);
        buffer_resize(text, start);
    }
    if (input->raw.length && decode_text(text, &input->raw, input->encoding, input->is_at_end) < 0)
        return ERROR_FAILED;
    tidy_text(input, start);
    return 0;
}

static bool has_more(const struct input *input)
{
    return !input->is_at_end || input->is_at_nul;
}

static int read_start(struct input *out)
{
    out->start = lseek(out->fd, 0, SEEK_CUR);
    buffer_add(&out->text, "", 0);
    if (read_chunk(&out->raw, out) < 0)
        return ERROR_FAILED;
    out->encoding = decode_detect(out->raw.data, out->raw.length);
    do {
        if (fill(out) < 0)
            return ERROR_FAILED;
    } while (!out->is_at_end && !out->is_at_nul && out->text.length < INPUT_PEEK_BYTES);
    if (out->is_at_nul && !strchr(out->text.data, '\n'))
        return error_set("%s is not a text file; unpack it, or export it as CSV", out->name);
    while (text_after(out->text.data + out->taken, UTF8_BYTE_ORDER_MARK))
        out->taken += strlen(UTF8_BYTE_ORDER_MARK);
    return 0;
}

int input_open(struct input *out, const char *path)
{
    const bool is_stdin = text_equal(path, "-");
    *out = (struct input){.name = is_stdin ? "stdin" : path};
    out->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (out->fd < 0)
        return error_set_errno("cannot read %s", out->name);
    return read_start(out);
}

bool input_rewind(struct input *input)
{
    if (input->fd < 0 || input->start < 0 || lseek(input->fd, input->start, SEEK_SET) < 0)
        return false;
    buffer_free(&input->raw);
    buffer_free(&input->text);
    *input = (struct input){.name = input->name, .fd = input->fd};
    return read_start(input) == 0;
}

int input_open_at(struct input *out, const char *path, off_t offset)
{
    *out = (struct input){.name = path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (out->fd < 0 || lseek(out->fd, offset, SEEK_SET) < 0)
        return error_set_errno("cannot read %s", path);
    return read_start(out);
}

void input_open_text(struct input *out, const char *name, const char *text)
{
    *out = (struct input){.name = name, .fd = -1, .is_at_end = true};
    buffer_add_text(&out->text, text);
}

void input_close(struct input *input)
{
    file_close(&input->fd);
    buffer_free(&input->raw);
    buffer_free(&input->text);
}

const char *input_peek(const struct input *input)
{
    return input->text.data + input->taken;
}

int input_next_line(struct line *out, struct input *input)
{
    size_t length = 0; /* of the text that is known to hold no line end */
    char *end = NULL;
    while (!(end = memchr(input->text.data + input->taken + length, '\n',
                          input->text.length - input->taken - length))) {
        length = input->text.length - input->taken;
        if (!has_more(input))
            break;
        if (length > INPUT_LINE_MAX)
            return error_set(
                "%s:%zu: a line may have at most %d MiB; check that this is a text file of results",
                input->name, input->line + 1, INPUT_LINE_MAX >> 20);
        if (fill(input) < 0)
            return ERROR_FAILED;
    }
    char *start = input->text.data + input->taken;
    *out = (struct line){start, end ? (size_t)(end - start) : length, .is_cut = !end};
    if (!end && !length)
        return 0;
    start[out->length] = '\0';
    input->taken += out->length + !out->is_cut;
    input->line++;
    return 1;
}

void line_drop_colours(struct line *line)
{
    char *to = line->text;
    for (const char *from = to; *from;) {
        const char *end =
            text_after(from, "\033[") ? from + 2 + strspn(from + 2, "0123456789;") : "";
        if (*end == 'm')
            from = end + 1;
        else
            *to++ = *from++;
    }
    *to = '\0';
    line->length = (size_t)(to - line->text);
}

/* A regular file tells its size, and so need not be read to be refused. */
static bool is_known_to_exceed(const struct input *input, size_t limit)
{
    struct stat status;
    return input->fd >= 0 && fstat(input->fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size > input->start && (uint64_t)(status.st_size - input->start) > limit;
}

int input_read_rest(struct buffer *out, struct input *input, size_t limit)
{
    const bool is_too_large = is_known_to_exceed(input, limit);
    for (size_t total = 0;;) {
        const size_t length = input->text.length - input->taken;
        total += length;
        if (is_too_large || total > limit)
            return error_set("%s: a file of this format may have at most %g MiB; split it",
                             input->name, (double)limit / (1 << 20));
        buffer_add(out, input_peek(input), length);
        for (size_t i = input->taken; i < input->text.length; i++)
            input->line += input->text.data[i] == '\n';
        input->taken += length;
        if (!has_more(input))
            return 0;
        if (fill(input) < 0)
            return ERROR_FAILED;
    }
}
