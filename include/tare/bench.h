/* Writing the benchmarks of a suite. <tare/main.h> has the macros that register them, and
 * docs/measure/suites.md the details.
 *
 * A benchmark is a function that sets up its fixture, calls tare_bench_run once, and cleans up. It
 * may be called many times, in many processes. A call below that goes wrong fails the benchmark
 * with its message, and tare_bench_run then does nothing, so there is nothing to check. */
#ifndef TARE_BENCH_H
#define TARE_BENCH_H

#include <tare/function.h>

TARE_BEGIN_DECLS

/* One benchmark at one value of each of its axes. Valid until its function returns. */
typedef struct tare_bench tare_bench;

/* The value on an axis: "" and 0 if there is no such axis, or the value is not of that kind. */
TARE_API const char *tare_bench_text(tare_bench *bench, const char *axis);
TARE_API double tare_bench_number(tare_bench *bench, const char *axis);
TARE_API size_t tare_bench_count(tare_bench *bench, const char *axis);

/* Times the body. False if it was not timed to the end. */
TARE_API bool tare_bench_run(tare_bench *bench, tare_callback *body, void *context);
/* The same with hooks around each call. The function's name is not used. Of the options, which may
 * be NULL, only the clock and those for devices are. */
TARE_API bool tare_bench_run_with(tare_bench *bench, const tare_function *function,
                                  const tare_measure_options *options);

/* Times on a device, as for tare_clock_open. The clock lasts as long as `bench`. If the machine has
 * no such device, the benchmark is skipped with that reason and this returns NULL. */
TARE_API tare_clock *tare_bench_use_device(tare_bench *bench, const char *device, void *stream);

/* What one call handles, which gives rates per second. Before or after the run. */
TARE_API void tare_bench_set_items(tare_bench *bench, double items);
TARE_API void tare_bench_set_bytes(tare_bench *bench, double bytes);
/* A figure of your own. With a direction, two versions are compared on it too. */
TARE_API void tare_bench_set_metric(tare_bench *bench, const char *name, double value,
                                    const char *unit, tare_direction direction);

/* A later reason replaces an earlier one, but a skip never hides a failure. */
TARE_API void tare_bench_skip(tare_bench *bench, const char *reason);
TARE_API void tare_bench_fail(tare_bench *bench, const char *reason);

typedef struct tare_bench_entry {
    size_t size;
    const char *name;
    void (*function)(tare_bench *bench, void *context);
    void *context;
    /* NULL, or texts that end in NULL, such as "mode=fast,safe", "threads=1..8", "n=0..100+25" and
     * "size=1Ki..1Mi*4". Every combination is run: at most 100,000 in a suite. A backslash makes
     * the next character plain text. */
    const char *const *axes;
} tare_bench_entry;
#define TARE_BENCH_ENTRY_INIT(name, function, context)          \
    {                                                           \
        sizeof(tare_bench_entry), name, function, context, NULL \
    }

/* Whether this process was started by the functions of <tare/suite.h>. */
TARE_API bool tare_is_worker(void);
/* Runs benchmarks for them until they are done with this process. It takes over standard input. */
TARE_API tare_status tare_serve(const tare_bench_entry *entries, size_t count);

TARE_END_DECLS

#ifdef __cplusplus
#include <exception>

/* Times a lambda. An exception from it fails the benchmark. */
template <typename Body> bool tare_bench_run(tare_bench *bench, Body body)
{
    struct Call {
        tare_bench *bench;
        Body &body;

        static int once(void *context)
        {
            Call &call = *static_cast<Call *>(context);
#ifdef __cpp_exceptions
            try {
                call.body();
            } catch (const std::exception &error) {
                tare_bench_fail(call.bench, error.what());
                return 1;
            }
#else
            call.body();
#endif
            return 0;
        }
    } call = {bench, body};
    return tare_bench_run(bench, Call::once, &call);
}
#endif

#endif
