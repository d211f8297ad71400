// A Google Benchmark program. It reports its steps as its time, so that no noise gets in.
#include <benchmark/benchmark.h>

static const double seconds_per_step = 1e-6;

static void BM_scan(benchmark::State &state)
{
    while (state.KeepRunning())
        state.SetIterationTime(seconds_per_step * static_cast<double>(state.range(0)));
}

static void BM_pairs(benchmark::State &state)
{
    const auto size = static_cast<double>(state.range(0));
    while (state.KeepRunning())
        state.SetIterationTime(seconds_per_step * size * size);
}

BENCHMARK(BM_scan)->RangeMultiplier(2)->Range(16, 2048)->UseManualTime()->Iterations(2);
BENCHMARK(BM_pairs)->RangeMultiplier(2)->Range(16, 2048)->UseManualTime()->Iterations(2);

BENCHMARK_MAIN();
