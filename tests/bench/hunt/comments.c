/* Markup, in which each comment that is never closed is searched to the end. */
#include "input.h"

static const char *find_end(const char *at)
{
    for (; *at; at++)
        if (at[0] == '-' && at[1] == '-' && at[2] == '>')
            return at + 3;
    return NULL;
}

int main(void)
{
    size_t tags = 0, comments = 0;
    bool has_no_end = false;
    for (const char *at = read_input(); *at;) {
        const char *end = NULL;
        if (strncmp(at, "<!--", 4) == 0 && !has_no_end) {
            end = find_end(at + 4);
            has_no_end = MENDED && !end;
            comments += end != NULL;
        }
        tags += *at == '<';
        at = end ? end : at + 1;
    }
    printf("%zu %zu\n", tags, comments);
}
