/*
 * A growable run of bytes that always ends in a NUL, so that it also serves as a string.
 * Start from `struct buffer text = {0};`, and end with buffer_free or buffer_detach.
 */
#ifndef PERF_UTIL_BUFFER_H
#define PERF_UTIL_BUFFER_H

#include <stdarg.h>

#include "util/alloc.h"

struct buffer {
    char *data; /* NULL until something is added; buffer_text hides that */
    size_t length;
    size_t capacity;
};

/* Makes room for `extra` more bytes and returns where they go; buffer_resize then counts them. */
NEVER_NULL char *buffer_reserve(struct buffer *buffer, size_t extra);
/* Cuts the buffer, or extends it over bytes written after buffer_reserve. */
void buffer_resize(struct buffer *buffer, size_t length);
/* Removes the first `length` bytes, which it must have. */
void buffer_drop_start(struct buffer *buffer, size_t length);

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_repeated(struct buffer *buffer, char character, size_t times);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list values) PRINTF_LIKE(2, 0);

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    const size_t length = buffer->length;
    char *end = buffer->data && length + 2 <= buffer->capacity ? buffer->data + length
                                                               : buffer_reserve(buffer, 1);
    buffer->length = length + 1;
    end[0] = character;
    end[1] = '\0';
}

/* Drops white space from the end. */
void buffer_trim(struct buffer *buffer);

NEVER_NULL const char *buffer_text(const struct buffer *buffer);
/* Hands the string to the caller and leaves the buffer empty. */
NEVER_NULL char *buffer_detach(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
