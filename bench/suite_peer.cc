// The same twenty under Google Benchmark.
#include <benchmark/benchmark.h>

#include "suite_work.h"

static void work(benchmark::State &state)
{
    int number = static_cast<int>(state.range(0));
    workload load = new_work(number);

    while (state.KeepRunning())
        (number == BRANCHY ? run_branchy : run_workload)(&load);
    free(load.maze);
}
BENCHMARK(work)->DenseRange(0, WORK_COUNT - 1);

BENCHMARK_MAIN();
