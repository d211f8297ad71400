/* usage: pairs SIZE. Calls a constant function for each pair, and a linear one ten times. */
#include <stdlib.h>

#include "work.h"

static void compare(void)
{
    spin(100);
}
static void scan(size_t size)
{
    spin(size * 500);
}

int main(int argc, char **argv)
{
    const size_t size = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    for (size_t i = 0; i < size * size; i++)
        compare();
    for (int i = 0; i < 10; i++)
        scan(size);
    return 0;
}
