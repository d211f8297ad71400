/* Fills in a template: each {{name}} on standard input becomes the name in capitals. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *find_closing(const char *at)
{
    for (; *at; at++)
        if (at[0] == '}' && at[1] == '}')
            return at;
    return NULL;
}

int main(void)
{
    static char text[1 << 24];
    text[fread(text, 1, sizeof(text) - 1, stdin)] = '\0';
    for (const char *at = text; *at; at++) {
        const char *closing = strncmp(at, "{{", 2) == 0 ? find_closing(at) : NULL;
        if (!closing) {
            putchar(*at);
            continue;
        }
        for (at += 2; at < closing; at++)
            putchar(toupper((unsigned char)*at));
        at++;
    }
    return ferror(stdin);
}
