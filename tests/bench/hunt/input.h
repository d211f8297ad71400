/* Each program here has one fault, which -DMENDED=1 mends. They read all of standard input. */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef MENDED
#define MENDED 0
#endif

static inline void *resize(void *block, size_t bytes)
{
    void *resized = realloc(block, bytes);
    if (!resized)
        exit(3);
    return resized;
}

static inline char *read_input(void)
{
    static char *text;
    size_t length = 0, room = 0;
    while (length == room) {
        text = (char *)resize(text, (room = 2 * room + 4096) + 1);
        length += fread(text + length, 1, room - length, stdin);
    }
    text[length] = '\0';
    return text;
}

static inline unsigned hash(const char *text)
{
    unsigned value = 2166136261U;
    for (; *text; text++)
        value = (value ^ (unsigned char)*text) * 16777619U;
    return value;
}
