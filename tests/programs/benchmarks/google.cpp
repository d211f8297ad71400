// Every case but the last two does plain_work once in an iteration, each in another way.
#include <benchmark/benchmark.h>

#include <cstdio>

#include "work.h"

static void plain(benchmark::State &state)
{
    prepare();
    for ([[maybe_unused]] auto _ : state)
        plain_work();
    prepare();
}
BENCHMARK(plain);
BENCHMARK(plain)->Name("threaded")->Threads(3)->UseRealTime();
BENCHMARK(plain)->Name("fixed (a|b)")->Iterations(25)->Repetitions(2)->ReportAggregatesOnly();

static void paused(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state) {
        state.PauseTiming();
        prepare();
        state.ResumeTiming();
        static const long once = prepare();
        benchmark::DoNotOptimize(plain_work() + once);
    }
}
BENCHMARK(paused);

static void batched(benchmark::State &state)
{
    while (state.KeepRunningBatch(4))
        for (int i = 0; i < 4; i++)
            plain_work();
}
BENCHMARK(batched);

static void manual(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state) {
        plain_work();
        state.SetIterationTime(0.001);
    }
}
BENCHMARK(manual)->UseManualTime();

static void sized(benchmark::State &state)
{
    if (is_broken())
        state.SkipWithError("it broke");
    for ([[maybe_unused]] auto _ : state)
        small_work(state.range(0));
}
BENCHMARK(sized)->RangeMultiplier(2)->Range(16, 512);

static void random_data(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state)
        other_work();
}
BENCHMARK(random_data);

int main(int argc, char **argv)
{
    std::puts("A line of the program's own");
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
