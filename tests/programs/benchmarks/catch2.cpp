#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <stdexcept>
#include <string>

#include "work.h"

TEST_CASE("Sums, [plain]", "[!benchmark]")
{
    prepare();
    BENCHMARK("plain")
    {
        return plain_work();
    };
    BENCHMARK_ADVANCED("prepared")(Catch::Benchmark::Chronometer meter)
    {
        prepare();
        meter.measure([] { return plain_work(); });
    };
}

TEST_CASE("Errors")
{
    BENCHMARK("throws")
    {
        throw std::runtime_error("it broke");
    };
}

TEST_CASE("Sizes")
{
    for (long size = 16; size <= 512; size *= 2)
        BENCHMARK("sum/" + std::to_string(size))
        {
            return small_work(size);
        };
}
