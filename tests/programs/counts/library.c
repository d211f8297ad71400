/* Each call takes a line of its own, and goes through `size` bytes. */
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { SIZE_MAX_BYTES = 1 << 20 };

static char text[SIZE_MAX_BYTES], copy[2 * SIZE_MAX_BYTES];
static wchar_t wide[SIZE_MAX_BYTES];
static char *volatile source = text;
static volatile size_t sink;

__attribute__((noinline)) static size_t length_by_tail_call(const char *of)
{
    return strlen(of); /* tail */
}

__attribute__((noinline)) static size_t length_unless_empty(const char *of, size_t size)
{
    return size ? strlen(of) : sink; /* branch */
}

int main(int count, char **words)
{
    const size_t size = count > 1 ? strtoul(words[1], NULL, 10) : 0;
    char letter = 0;
    memset(source, 'a', size);   /* memset */
    memmove(copy, source, size); /* memmove */
    sink = strlen(source);       /* strlen */
    sink = length_by_tail_call(source);
    sink = length_unless_empty(source, size) + length_unless_empty(source, size / SIZE_MAX_BYTES);
    sink = (size_t)strcmp(source, copy);                              /* strcmp */
    sink = (size_t)memcmp(source, copy, size);                        /* memcmp */
    sink = (size_t)memcmp(source, copy + size, size);                 /* early */
    sink = (size_t)strchr(source, 'b');                               /* strchr */
    sink = (size_t)memchr(source, 'a', size);                         /* found */
    sink = (size_t)sscanf(source, "%c", &letter);                     /* sscanf */
    sink = (size_t)strncat(copy, source, 1);                          /* NOLINT strncat */
    sink = (size_t)snprintf(copy, sizeof(copy), "%s%f", source, 0.5); /* snprintf */
    void *block = realloc(malloc(1), size);                           /* realloc */
    sink = (size_t)block;
    free(block);
    block = calloc(size, 100); /* calloc */
    sink = (size_t)block;
    free(block);
    FILE *file = fmemopen(source, size, "r");
    sink = fread(copy, 4, size / 2, file); /* fread */
    sink = fread(copy, 1, size, file);     /* ended */
    fclose(file);
    wmemset(wide, L'a', size / sizeof(*wide));
    sink = wcslen(wide);               /* wcslen */
    sink = (size_t)wcschr(wide, L'b'); /* wcschr */
    regex_t expression;
    regcomp(&expression, "a", REG_NOSUB);
    sink = (size_t)regexec(&expression, source, 0, NULL, 0); /* regexec */
    regfree(&expression);
    memset(source, ' ', size);
    sink = (size_t)strtol(source, NULL, 10); /* atoi */
    return letter != 'a' || strcmp(copy + size, "0.500000") != 0;
}
