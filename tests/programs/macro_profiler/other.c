#include <macro_profiler.h>

int other(int value);

int other(int value)
{
    PROFILE
    return value;
}
