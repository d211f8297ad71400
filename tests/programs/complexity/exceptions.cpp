// Throws through two functions. The tests select those whose names begin with `on_`.
#include "work.h"

static void on_inner()
{
    throw 1;
}
static void on_outer()
{
    on_inner();
}
static void on_after()
{
    rest_ms(20);
}

static void on_attempt()
{
    try {
        on_outer();
    } catch (int) {
        spin(1);
    }
    on_after();
}

int main()
{
    for (int i = 0; i < 3; i++)
        on_attempt();
}
