/* Strings, which take their own length again at each escape of a character's number. */
#include "input.h"

static size_t decode(const char *text)
{
    const char *end = text + strlen(text);
    size_t length = 0;
    for (; text < end; text++, length++)
        if (text[0] == '\\' && text[1] == 'u' &&
            (MENDED ? (size_t)(end - text) : strlen(text)) >= 6)
            text += 5;
    return length;
}

int main(void)
{
    size_t total = 0;
    for (char *at = read_input(), *end = NULL; (at = strchr(at, '"')) && (end = strchr(++at, '"'));
         at = end + 1) {
        *end = '\0';
        total += decode(at);
    }
    printf("%zu\n", total);
}
