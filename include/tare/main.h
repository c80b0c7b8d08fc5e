/* A suite as a program. Link it with libtare_main: the pkg-config name is tare-main, and the CMake
 * target tare::main. See docs/measure/suites.md. */
#ifndef TARE_MAIN_H
#define TARE_MAIN_H

#include <tare/bench.h>

TARE_BEGIN_DECLS

/* Defines and registers a benchmark: TARE_BENCHMARK(name, "axis=values", ...) { … }. The block has
 * `tare_bench *bench`. */
#define TARE_BENCHMARK(...) TARE_BENCHMARK_WITH_AXES(__VA_ARGS__, NULL)

#define TARE_BENCHMARK_WITH_AXES(name, ...)                                                \
    static void tare_benchmark_##name(tare_bench *bench, void *context);                   \
    __attribute__((constructor)) static void tare_register_##name(void)                    \
    {                                                                                      \
        static const char *const axes[] = {__VA_ARGS__};                                   \
        tare_bench_entry entry = {sizeof entry, #name, tare_benchmark_##name, NULL, axes}; \
        tare_register(&entry);                                                             \
    }                                                                                      \
    static void tare_benchmark_##name(tare_bench *bench, void *tare_context __attribute__((unused)))

#define TARE_MAIN()                         \
    int main(int argc, char **argv)         \
    {                                       \
        return tare_main(argc, argv, NULL); \
    }

/* For benchmarks that are made at run time, before tare_main. What `entry` points to is kept. */
TARE_API void tare_register(const tare_bench_entry *entry);

/* Lists or runs the benchmarks as the arguments say, and returns the exit status. Unlike libtare,
 * it prints, handles signals and may exit. `worker` is the words that start this program again,
 * ending in NULL; by default this executable with this process's arguments. */
TARE_API int tare_main(int argc, char **argv, const char *const *worker);

TARE_END_DECLS

#endif
