/* usage: recursion DEPTH. Each kind of recursion is entered twice, and rests at the bottom. */
#include <perf_size.h>
#include <stdlib.h>

#include "work.h"

static void plain(size_t depth)
{
    if (depth > 1)
        plain(depth - 1);
    else
        rest_ms(2);
}

static void sized(size_t depth)
{
    PERF_SIZE(depth);
    if (depth > 1)
        sized(depth - 1);
    else
        rest_ms(2);
}

static void ping(size_t depth);

static void pong(size_t depth)
{
    ping(depth - 1);
}

static void ping(size_t depth)
{
    if (depth > 1)
        pong(depth);
    else
        rest_ms(2);
}

int main(int argc, char **argv)
{
    const size_t depth = argc == 2 ? strtoul(argv[1], NULL, 10) : 1;
    for (int i = 0; i < 2; i++) {
        plain(depth);
        sized(depth);
        ping(depth);
    }
    return 0;
}
