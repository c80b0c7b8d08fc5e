// An ordinary program of Google Benchmark, which knows nothing of tare.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <vector>

static void sorted(benchmark::State &state)
{
    std::vector<int> values(state.range(0));

    std::iota(values.begin(), values.end(), 0);
    while (state.KeepRunning())
        std::sort(values.begin(), values.end());
    state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(sorted)->Arg(256)->Arg(4096);

static void reverse(benchmark::State &state)
{
    std::vector<int> values(4096);

    while (state.KeepRunning()) {
        std::reverse(values.begin(), values.end());
        benchmark::DoNotOptimize(values.data());
    }
}
BENCHMARK(reverse);

BENCHMARK_MAIN();
