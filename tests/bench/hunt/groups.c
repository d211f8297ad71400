/* Expressions, where each bracket is read as a cast first and then again as a group. */
#include "input.h"

static const char *read_sum(const char *at, size_t depth);

/* NOLINTBEGIN(misc-no-recursion) */
static const char *read_term(const char *at, size_t depth)
{
    if (isalnum((unsigned char)*at))
        return at + 1;
    if (*at != '(' || depth > 200)
        return NULL;
    const char *end = read_sum(at + 1, depth + 1);
    if (end && end[0] == ')' && end[1] == '!')
        return end + 2;
    end = MENDED ? end : read_sum(at + 1, depth + 1);
    return end && *end == ')' ? end + 1 : NULL;
}

static const char *read_sum(const char *at, size_t depth)
{
    at = read_term(at, depth);
    while (at && (*at == '+' || *at == '*'))
        at = read_term(at + 1, depth);
    return at;
}
/* NOLINTEND(misc-no-recursion) */

int main(void)
{
    return !read_sum(read_input(), 0);
}
