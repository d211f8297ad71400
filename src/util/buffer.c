#include "util/buffer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    enum { FIRST_BYTES = 64 }; /* most texts are short, and then need one allocation */
    const size_t needed = buffer->length + extra + 1;
    if (!buffer->data || needed > buffer->capacity)
        buffer->data = array_reserve(buffer->data, &buffer->capacity,
                                     needed < FIRST_BYTES ? FIRST_BYTES : needed, 1);
    buffer->data[buffer->length] = '\0';
    return buffer->data + buffer->length;
}

void buffer_resize(struct buffer *buffer, size_t length)
{
    if (!buffer->data)
        return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
    char *end = buffer_reserve(buffer, length);
    if (length)
        memcpy(end, bytes, length);
    buffer_resize(buffer, buffer->length + length);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_repeated(struct buffer *buffer, char character, size_t times)
{
    memset(buffer_reserve(buffer, times), character, times);
    buffer_resize(buffer, buffer->length + times);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    char *end = buffer_reserve(buffer, 64);
    const size_t room = buffer->capacity - buffer->length;
    const int written = vsnprintf(end, room, format, values);
    const size_t length = written < 0 ? 0 : (size_t)written;
    if (length >= room)
        vsnprintf(buffer_reserve(buffer, length), length + 1, format, again);
    va_end(again);
    buffer_resize(buffer, buffer->length + length);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vprintf(buffer, format, values);
    va_end(values);
}

void buffer_drop_start(struct buffer *buffer, size_t length)
{
    if (!length)
        return;
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_resize(buffer, buffer->length - length);
}

void buffer_trim(struct buffer *buffer)
{
    size_t length = buffer->length;
    while (length && isspace((unsigned char)buffer->data[length - 1]))
        length--;
    buffer_resize(buffer, length);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_detach(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xcalloc(1, 1);
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
