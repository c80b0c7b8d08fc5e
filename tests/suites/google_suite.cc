// A program of Google Benchmark with each of its features. Manual times make its results exact.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace
{

double setting(const char *name, double otherwise)
{
    const char *text = getenv(name);

    return text ? strtod(text, nullptr) : otherwise;
}

void take(benchmark::State &state, double seconds)
{
    while (state.KeepRunning())
        state.SetIterationTime(seconds);
}

void steady(benchmark::State &state)
{
    take(state, 1e-4 * static_cast<double>(state.range(0)) *
                    (state.range(0) == 2 ? setting("STEADY", 1) : 1));
    state.SetItemsProcessed(state.iterations() * 50);
    state.counters["accuracy"] = setting("ACCURACY", 0.9);
}
BENCHMARK(steady)->Arg(2)->Arg(20)->UseManualTime();
BENCHMARK(steady)->Name("odd<a[1], b*>(c+{d})|^$?.\\")->Arg(1)->UseManualTime();
BENCHMARK(steady)->Name("summed")->Arg(2)->Repetitions(3)->ReportAggregatesOnly()->UseManualTime();

class Table : public benchmark::Fixture
{
  public:
    using benchmark::Fixture::SetUp;
    void SetUp(const benchmark::State &) override
    {
        seconds = 3e-4;
    }
    double seconds = 0; // NOLINT(misc-non-private-member-variables-in-classes)
};
BENCHMARK_DEFINE_F(Table, scan)(benchmark::State &state)
{
    take(state, seconds);
}
BENCHMARK_REGISTER_F(Table, scan)->UseManualTime();

void computes(benchmark::State &state)
{
    int steps = static_cast<int>(setting("STEPS", 1000));

    while (state.KeepRunning()) {
        for (int i = 0; i < steps; i++)
            benchmark::ClobberMemory();
    }
}
BENCHMARK(computes);
BENCHMARK(computes)->Name("threaded")->Threads(2)->UseRealTime();

void waits(benchmark::State &state)
{
    auto microseconds = static_cast<useconds_t>(setting("WAIT", 1));

    while (state.KeepRunning())
        usleep(microseconds);
}
BENCHMARK(waits)->Iterations(1);

void fragile(benchmark::State &state)
{
    const char *given = getenv("FRAGILE");
    std::string how = given ? given : "";

    if (how == "crash")
        raise(SIGKILL);
    if (how == "error")
        state.SkipWithError("out of cheese");
#ifdef HAS_SKIPS
    if (how == "skip")
        state.SkipWithMessage("not today");
#endif
    take(state, 1e-4);
}
BENCHMARK(fragile)->UseManualTime();

} // namespace

int main(int argc, char **argv)
{
    puts("A banner of its own");
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
