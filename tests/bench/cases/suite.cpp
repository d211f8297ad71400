// 200 cases. The file `slower` has the number of one that gets 3% more items to work on.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>
#include <vector>

// NOLINTBEGIN(performance-unnecessary-value-param): they share one type, and the first sorts a copy
static long sort_items(std::vector<int> items)
{
    std::stable_sort(items.begin(), items.end());
    return items.front();
}

static long count_items(std::vector<int> items)
{
    std::map<int, long> counts;
    for (int item : items)
        counts[item % 16]++;
    return counts[0];
}

static long print_items(std::vector<int> items)
{
    std::string text;
    for (int item : items)
        text += std::to_string(item);
    return static_cast<long>(text.size());
}

static long hash_items(std::vector<int> items)
{
    unsigned long hash = 0;
    for (int item : items)
        hash = (hash ^ static_cast<unsigned>(item)) * 1099511628211;
    return static_cast<long>(hash);
}
// NOLINTEND(performance-unnecessary-value-param)

static void run_case(benchmark::State &state, int family, int slower)
{
    static long (*const kinds[])(std::vector<int>) = {sort_items, count_items, print_items,
                                                      hash_items};
    const long size = state.range(0);
    const bool is_slower = slower >= 0 && family == slower / 5 && size == 200 << slower % 5;
    std::vector<int> items(static_cast<size_t>(is_slower ? size * 103 / 100 : size));
    std::generate(items.begin(), items.end(), std::rand);
    for ([[maybe_unused]] auto _ : state)
        benchmark::DoNotOptimize(kinds[family % 4](items));
}

int main(int argc, char **argv)
{
    int slower = -1;
    std::ifstream("slower") >> slower;
    for (int family = 0; family < 40; family++) {
        auto *cases = benchmark::RegisterBenchmark(("family_" + std::to_string(family)).c_str(),
                                                   run_case, family, slower);
        for (int step = 0; step < 5; step++)
            cases->Arg(200 << step);
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
