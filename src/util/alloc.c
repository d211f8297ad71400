#include "util/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *or_die(void *memory)
{
    if (!memory) {
        fputs("perf: out of memory\n", stderr);
        _Exit(2);
    }
    return memory;
}

void *xmalloc(size_t bytes)
{
    return or_die(malloc(bytes ? bytes : 1));
}

void *xcalloc(size_t count, size_t item_size)
{
    return or_die(calloc(count ? count : 1, item_size ? item_size : 1));
}

void *xrealloc(void *items, size_t count, size_t item_size)
{
    return or_die(reallocarray(items, count ? count : 1, item_size ? item_size : 1));
}

void *xmemdup(const void *items, size_t count, size_t item_size)
{
    void *copy = xrealloc(NULL, count, item_size);
    if (count)
        memcpy(copy, items, count * item_size);
    return copy;
}

char *xstrdup(const char *text)
{
    return text ? or_die(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return or_die(strndup(text, length));
}

char *xformat(const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    return or_die(length < 0 ? NULL : text);
}

void replace_string(char **field, const char *text)
{
    char *copy = xstrdup(text);
    free(*field);
    *field = copy;
}

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    const size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = grown > needed ? grown : needed;
    return xrealloc(items, *capacity, item_size);
}
