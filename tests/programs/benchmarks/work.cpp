#include "work.h"

#include <cstdlib>

__attribute__((noinline)) long sum(long count)
{
    volatile long total = 0;
    for (long i = 0; i < count; i++)
        total = total + i;
    return total;
}

long plain_work()
{
    return sum(1000) + 1;
}

long small_work(long size)
{
    return sum(size == 16 ? 16 : size) + 1;
}

long other_work()
{
    return sum(std::rand() % 1000) + 1; // NOLINT(cert-msc30-c,cert-msc50-cpp)
}

long prepare()
{
    return sum(50000) + 1;
}

bool is_broken()
{
    return false;
}
