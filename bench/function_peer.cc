// The same two workloads under Google Benchmark.
// Usage: function_peer [--benchmark_...] KIND STEPS CANDIDATE_STEPS SLOW_ONE_IN
#include <benchmark/benchmark.h>
#include <unistd.h>

#include "workload.h"

static workload pair[2];

static void side(benchmark::State &state)
{
    workload *work = &pair[state.range(0)];

    while (state.KeepRunning())
        run_workload(work);
}
BENCHMARK(side)->Arg(0)->Arg(1);

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    if (argc != 5)
        return 2;
    read_workloads(pair, argv + 1, static_cast<uint64_t>(getpid()));
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
