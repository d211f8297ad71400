/* Calls along several paths. Nearly all of the time passes in `slow`. */
#include "work.h"

static void step_left(void)
{
    spin(1000);
}
static void step_right(void)
{
    spin(1000);
}
static void slow(void)
{
    rest_ms(10);
}

static void walk(void)
{
    for (int i = 0; i < 4; i++)
        step_left();
    step_right();
    slow();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        walk();
    step_left();
    return 0;
}
