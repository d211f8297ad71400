/* Nested lists, read by a recursion without a limit. */
#include "input.h"

/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *read_value(const char *at, size_t depth)
{
    at += strspn(at, " \n");
    if (isdigit((unsigned char)*at))
        return at + strspn(at, "0123456789");
    if (*at != '[' || (MENDED && depth > 5000))
        return NULL;
    do
        at = read_value(at + 1, depth + 1);
    while (at && *at == ',');
    return at && *at == ']' ? at + 1 : NULL;
}

int main(void)
{
    return !read_value(read_input(), 0);
}
