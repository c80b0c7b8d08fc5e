/* Kernel benchmarks on the double of the CUDA driver, where gated times are exact. */
#include "fake_cuda.h"
#include "platform/device/cuda_driver.h"
#include "points.h"

typedef struct kernel {
    int64_t warm_ns, cold_ns;
    size_t waits_from, waits_until; /* the calls that wait for the device, counted from 1 */
    size_t fails_at;
    size_t calls;
} kernel;

static fake_cuda_state pristine;
static tare_measure_options options;
static tare_run *run;

static int begin(void **state)
{
    tare_clock *clock;

    (void)state;
    fake_cuda = pristine;
    fake_nvml_error = 0;
    memset(fake_nvml_reasons, 0, sizeof fake_nvml_reasons);
    assert_ok(tare_clock_open(&clock, "cuda:1", fake_cuda_stream(1)));
    options = options_on(clock, 5);
    options.launch_gate = true;
    options.watchdog_s = 20;
    run = new_run();
    return 0;
}

static int end(void **state)
{
    (void)state;
    tare_clock_close(options.clock);
    tare_run_free(run);
    return fake_cuda.live_events || fake_cuda.live_allocations || fake_cuda.context_users;
}

static void wait_for_device(void *stream)
{
    tare_cu_context context;

    tare_cuda.cuStreamGetCtx(stream, &context);
    tare_cuda.cuCtxPushCurrent_v2(context);
    tare_cuda.cuCtxSynchronize();
    tare_cuda.cuCtxPopCurrent_v2(&context);
}

static int launch(void *context)
{
    kernel *self = context;
    void *stream = tare_clock_stream(options.clock);

    self->calls++;
    if (self->calls >= self->waits_from && self->calls <= self->waits_until)
        wait_for_device(stream);
    fake_cuda_queue_cached(stream, self->warm_ns, self->cold_ns ? self->cold_ns : self->warm_ns);
    return self->calls == self->fails_at;
}

static tare_status measure(kernel what)
{
    tare_function function = TARE_FUNCTION_INIT("kernel", launch, &what);

    return tare_measure_function(run, &function, &options);
}

static double value_of(size_t point, const char *name)
{
    return metric_of(run, point, name)->value;
}

TEST(cold_is_slower_than_warm_and_their_conditions_differ)
{
    const kernel copy = {.warm_ns = 20000, .cold_ns = 50000};

    assert_ok(measure(copy));
    assert_near(value_of(0, "time"), 50e-6, 1e-12);
    assert_near(value_of(0, "calls_per_sample"), 1, 0);
    assert_string_equal(condition_of(run, 0, "cache"), "cold");
    assert_string_equal(condition_of(run, 0, "device"), "Test double 1");
    assert_near(value_of(0, "throttled_samples"), 0, 0);
    assert_null(warning_of(run, 0, "gate"));

    options.cache = TARE_CACHE_WARM;
    options.warmup = 0;
    fake_cuda.memsets = 0;
    assert_ok(measure(copy));
    assert_near(value_of(1, "time"), 20e-6, 1e-11);
    assert_true(value_of(1, "calls_per_sample") <= 16);
    assert_string_equal(condition_of(run, 1, "cache"), "warm");
    assert_int_equal(fake_cuda.memsets, 0);
}

TEST(the_flush_has_the_size_of_the_l2_and_is_outside_the_samples_but_inside_the_budget)
{
    fake_cuda.l2_bytes = 50 << 20;
    fake_cuda.memset_ns = 20000000;
    tare_clock_close(options.clock);
    assert_ok(tare_clock_open(&options.clock, "cuda", NULL));
    options.min_samples = options.max_samples = 0;
    options.max_time_s = 0.2;

    assert_ok(measure((kernel){.warm_ns = 15000}));
    assert_int_equal(fake_cuda.memset_bytes, 50 << 20);
    assert_near(value_of(0, "flush_bytes"), 50 << 20, 0);
    assert_near(value_of(0, "time"), 15e-6, 1e-12);
    assert_in_range(fake_cuda.memsets, 4, 10);
}

TEST(the_gate_shows_a_difference_that_launch_delay_would_drown)
{
    tare_function functions[] = {TARE_FUNCTION_INIT("old", launch, &(kernel){.warm_ns = 5000}),
                                 TARE_FUNCTION_INIT("new", launch, &(kernel){.warm_ns = 4000})};

    options.min_samples = options.max_samples = 60;
    assert_ok(tare_compare_functions(run, functions, 2, &options));
    assert_int_equal(tare_run_comparison_at(run, 0)->verdict, TARE_VERDICT_BETTER);
    assert_near(tare_run_comparison_at(run, 0)->ratio, 0.8, 1e-3);
}

TEST(warm_up_never_holds_the_stream_so_a_first_call_may_load_a_module)
{
    assert_ok(measure((kernel){.warm_ns = 50000, .waits_until = 2}));
    assert_string_equal(condition_of(run, 0, "launch_gate"), "on");
    assert_int_equal(fake_cuda.holds, 1 + 5); /* one trial, and the samples */
    assert_near(value_of(0, "time"), 50e-6, 1e-12);
}

TEST(without_warm_up_the_watchdog_lets_that_call_through)
{
    options.warmup = TARE_NO_WARMUP;
    options.watchdog_s = 0.3;
    assert_ok(measure((kernel){.warm_ns = 50000, .waits_until = 1}));
    assert_string_equal(condition_of(run, 0, "launch_gate"), "on");
    assert_near(value_of(0, "time"), 50e-6, 1e-12);
}

TEST(a_sample_that_needed_the_watchdog_is_void_and_three_in_a_row_are_a_failure)
{
    options.watchdog_s = 0.3;
    assert_ok(measure((kernel){.warm_ns = 50000, .waits_from = 5, .waits_until = 5}));
    assert_int_equal(metric_of(run, 0, "time")->sample_count, 5);
    assert_near(value_of(0, "time"), 50e-6, 1e-12);
    assert_non_null(warning_of(run, 0, "voided"));

    assert_fails(measure((kernel){.warm_ns = 50000, .waits_from = 6, .waits_until = SIZE_MAX}),
                 TARE_ERR_WORKLOAD, "without launch_gate");
}

TEST(a_body_that_fails_behind_the_gate_leaves_it_open)
{
    assert_fails(measure((kernel){.warm_ns = 50000, .fails_at = 5}), TARE_ERR_WORKLOAD, "failed");
    assert_int_equal(metric_of(run, 0, "time")->sample_count, 1);
    wait_for_device(tare_clock_stream(options.clock));
}

TEST(a_driver_that_cannot_gate_measures_without_and_says_so)
{
    fake_cuda.gate_error = 801;
    assert_ok(measure((kernel){.warm_ns = 50000}));
    assert_string_equal(condition_of(run, 0, "launch_gate"), "off");
    assert_contains(warning_of(run, 0, "without the launch gate"), "cannot hold a stream");
}

TEST(throttled_samples_are_kept_and_flagged)
{
    fake_nvml_reasons[0] = 0x4;       /* another device */
    fake_nvml_reasons[1] = 0x1 | 0x2; /* not slowdowns */
    assert_ok(measure((kernel){.warm_ns = 50000}));
    assert_null(warning_of(run, 0, "throttled"));

    fake_nvml_reasons[1] = 0x8 | 0x40;
    assert_ok(measure((kernel){.warm_ns = 50000}));
    assert_near(value_of(1, "time"), 50e-6, 1e-12);
    assert_near(value_of(1, "throttled_samples"), 5, 0);
    assert_non_null(warning_of(run, 1, "by heat in 5 of 5 samples"));
}

TEST(throttling_that_cannot_be_read_is_not_zero)
{
    fake_nvml_error = 3;
    assert_ok(measure((kernel){.warm_ns = 50000}));
    const tare_point *point = tare_run_point_at(run, 0);
    assert_null(tare_point_metric(point, "throttled_samples"));
    assert_contains(tare_map_get(tare_point_unavailable(point), "throttled_samples"),
                    "Not Supported");
}

TEST(what_cannot_be_measured_is_refused)
{
    tare_clock *device = options.clock;
    const kernel any = {.warm_ns = 1000};

    fake_cuda_capture(tare_clock_stream(device), true);
    assert_fails(measure(any), TARE_ERR_ARGUMENT, "replay");
    assert_true(fake_cuda_capture(tare_clock_stream(device), false));
    options.stream = fake_cuda_stream(0);
    assert_fails(measure(any), TARE_ERR_ARGUMENT, "another device");

    options.clock = NULL;
    assert_fails(measure(any), TARE_ERR_ARGUMENT, "launch gate needs the clock of a device");
    options.launch_gate = false;
    options.cache = TARE_CACHE_COLD;
    assert_fails(measure(any), TARE_ERR_ARGUMENT, "cold cache needs the clock of a device");
    options.clock = device;
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, begin, end)
    const struct CMUnitTest tests[] = {
        CASE(cold_is_slower_than_warm_and_their_conditions_differ),
        CASE(the_flush_has_the_size_of_the_l2_and_is_outside_the_samples_but_inside_the_budget),
        CASE(the_gate_shows_a_difference_that_launch_delay_would_drown),
        CASE(warm_up_never_holds_the_stream_so_a_first_call_may_load_a_module),
        CASE(without_warm_up_the_watchdog_lets_that_call_through),
        CASE(a_sample_that_needed_the_watchdog_is_void_and_three_in_a_row_are_a_failure),
        CASE(a_body_that_fails_behind_the_gate_leaves_it_open),
        CASE(a_driver_that_cannot_gate_measures_without_and_says_so),
        CASE(throttled_samples_are_kept_and_flagged),
        CASE(throttling_that_cannot_be_read_is_not_zero),
        CASE(what_cannot_be_measured_is_refused),
    };

    pristine = fake_cuda;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
