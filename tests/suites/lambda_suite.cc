#include <algorithm>
#include <stdexcept>
#include <tare/main.h>
#include <vector>

// These names are also the command's, and must not clash with libtare_main.
extern "C" {
int print_error, parse_options;
}

TARE_BENCHMARK(reverse, "size=100,1000")
{
    std::vector<int> values(tare_bench_count(bench, "size"));

    tare_bench_run(bench, [&] {
        std::reverse(values.begin(), values.end());
        TARE_KEEP(values[0]);
    });
}

TARE_BENCHMARK(throws)
{
    tare_bench_run(bench, [] { throw std::runtime_error("out of cheese"); });
}

TARE_MAIN()
