/* A lexer that counts the lines from the start for each of its warnings. */
#include "input.h"

static size_t line_of(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

int main(void)
{
    const char *text = read_input();
    size_t line = 1;
    for (const char *at = text; *at; at++) {
        line += *at == '\n';
        if (*at == '@' && strncmp(at, "@deprecated(", 12) == 0)
            printf("%zu: deprecated\n", MENDED ? line : line_of(text, at));
    }
}
