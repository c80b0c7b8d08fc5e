#include "measure/runner/batch.h"

#include <sys/resource.h>
#include <time.h>

#include "core/base/error.h"
#include "platform/device/clock.h"

static double read_clock_s(clockid_t id)
{
    struct timespec now;

    clock_gettime(id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

tare_cpu_use tare_read_cpu_use(void)
{
    double own_s = read_clock_s(CLOCK_THREAD_CPUTIME_ID);

    return (tare_cpu_use){own_s, read_clock_s(CLOCK_PROCESS_CPUTIME_ID) - own_s};
}

typedef struct schedule_mark {
    struct rusage usage;
    double cpu_s;
} schedule_mark;

static void mark_schedule(schedule_mark *mark)
{
    getrusage(RUSAGE_THREAD, &mark->usage);
    mark->cpu_s = read_clock_s(CLOCK_THREAD_CPUTIME_ID);
}

/* If the thread was switched out and never blocked, all its time off the CPU was preemption. If it
 * also blocked, the two cannot be separated, so none is reported. */
static double preempted_since(const schedule_mark *mark, double elapsed_s)
{
    struct rusage usage;

    if (getrusage(RUSAGE_THREAD, &usage) != 0 || usage.ru_nivcsw == mark->usage.ru_nivcsw ||
        usage.ru_nvcsw != mark->usage.ru_nvcsw)
        return 0;

    double ran_s = read_clock_s(CLOCK_THREAD_CPUTIME_ID) - mark->cpu_s;
    return ran_s > 0 && ran_s < elapsed_s ? elapsed_s - ran_s : 0;
}

/* One copy of this loop serves every function and the empty body, so its cost is the same for
 * all. Returns the first callback's failure. */
__attribute__((noinline, aligned(64))) static int
run_timed(int64_t *elapsed_ns, const tare_function *function, const tare_clock *clock, size_t calls)
{
    /* Read through volatile, so that the compiler cannot specialise the loop for the empty body. */
    tare_callback *body = *(tare_callback *const volatile *)&function->body;
    void *context = function->context;
    int failure = 0;

    int64_t begin_ns = tare_clock_read_ns(clock);
    while (calls-- > 0 && !failure)
        failure = body(context);
    if (function->sync && !failure)
        failure = function->sync(context);
    *elapsed_ns = tare_clock_read_ns(clock) - begin_ns;
    return failure;
}

tare_status tare_check_callback(int failure, const tare_function *function, const char *part)
{
    if (!failure)
        return TARE_OK;
    return tare_fail(TARE_ERR_WORKLOAD, "%s'%.200s' failed, returning %d", part, function->name,
                     failure);
}

tare_status tare_tear_down(const tare_function *function, int failure)
{
    int teardown_failure = function->teardown ? function->teardown(function->context) : 0;

    TARE_TRY(tare_check_callback(failure, function, ""));
    return tare_check_callback(teardown_failure, function, "the teardown of ");
}

tare_status tare_time_batch(tare_batch *out, const tare_function *function, const tare_clock *clock,
                            size_t calls, bool detect_preemption)
{
    schedule_mark mark;
    int64_t elapsed_ns = 0;
    int failure = 0;

    if (function->setup) {
        TARE_TRY(
            tare_check_callback(function->setup(function->context), function, "the set-up of "));
        /* Work that the set-up queued is not the body's. */
        if (function->sync)
            failure = function->sync(function->context);
    }
    if (detect_preemption)
        mark_schedule(&mark);
    if (!failure)
        failure = run_timed(&elapsed_ns, function, clock, calls);
    out->elapsed_s = (double)elapsed_ns * 1e-9;
    out->preempted_s = detect_preemption ? preempted_since(&mark, out->elapsed_s) : 0;
    return tare_tear_down(function, failure);
}

static int do_nothing(void *context)
{
    (void)context;
    return 0;
}

/* Noise only ever adds to a fixed cost, so the least of several tries is the best estimate. */
static double least_empty_batch_s(const tare_clock *clock, size_t calls)
{
    const tare_function empty = TARE_FUNCTION_INIT("", do_nothing, NULL);
    int64_t least_ns = INT64_MAX, elapsed_ns;

    for (int attempt = 0; attempt < 15; attempt++) {
        run_timed(&elapsed_ns, &empty, clock, calls);
        least_ns = elapsed_ns < least_ns ? elapsed_ns : least_ns;
    }
    return (double)least_ns * 1e-9;
}

tare_harness_cost tare_measure_harness_cost(const tare_clock *clock)
{
    const size_t calls = 4096;
    double per_batch_s = least_empty_batch_s(clock, 0);

    return (tare_harness_cost){
        per_batch_s, fmax(0, least_empty_batch_s(clock, calls) - per_batch_s) / (double)calls};
}
