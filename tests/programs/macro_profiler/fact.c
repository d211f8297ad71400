#include <macro_profiler.h>

static long fact(int n)
{
    PROFILE
    if (n < 2)
        return 1;
    return n * fact(n - 1);
}

int main(void)
{
    PROFILE;
    return fact(10) == 3628800 ? 0 : 1;
}
