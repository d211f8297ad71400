/* Uses each installed header, and gives every collector something to measure. */
#include <macro_profiler.h>
#include <perf_parallel.h>
#include <perf_size.h>
#include <profile_api.h>
#include <stdio.h>
#include <stdlib.h>

struct Count {
    size_t size;
};

static void fill(size_t size)
{
    PROFILE
    PERF_SIZE(size);
    free(calloc(size, 1));
}

static parallel(Fill, Count)
{
    fill(P_(size));
}

int main(void)
{
    struct Count count = {1000};
    PCallInPlace(Fill, &count);
    Wait();
    puts("BenchmarkFill 1 42 ns/op");
    return 0;
}
