/* What benchmarking promises on every device. */
#include "points.h"
#include "workbench.h"

typedef struct kernel {
    double length_s, delay_s; /* the delay is the host's, before the launch */
    void *stream;
    bool waits;
    double least_s; /* that a finished call certainly took */
    size_t latest;
} kernel;

static int launch(void *context)
{
    kernel *self = context;

    if (self->delay_s > 0)
        sleep_s(self->delay_s);
    self->latest = bench->work(self->stream, self->length_s);
    if (self->waits)
        bench->finish();
    return 0;
}

static int note_length(void *context)
{
    kernel *self = context;

    self->least_s = fmin(self->least_s, bench->length_s(self->latest));
    return 0;
}

static void measure(tare_run *run, kernel *what, const tare_measure_options *options)
{
    tare_function function = TARE_FUNCTION_INIT("kernel", launch, what);

    what->least_s = INFINITY;
    function.teardown = note_length;
    assert_ok(tare_measure_function(run, &function, options));
}

static tare_measure_options warm_options(size_t samples)
{
    tare_measure_options options = options_on(bench_clock, samples);

    options.cache = TARE_CACHE_WARM;
    return options;
}

TEST(queued_work_is_timed_and_the_mode_is_saved)
{
    tare_measure_options options = options_on(bench_clock, 3);
    kernel what = {.length_s = 2e-3};
    tare_run *run = new_run();

    measure(run, &what, &options);
    assert_true(least_time_s(run, 0) * 1.01 >= what.least_s);
    assert_string_equal(condition_of(run, 0, "launch_gate"), "off");
    assert_contains(condition_of(run, 0, "clock"), bench->name);
    assert_true(strlen(condition_of(run, 0, "device")) > 0);
    /* A device that reports no cache cannot be cold, and must not claim to be. */
    assert_string_equal(condition_of(run, 0, "cache"),
                        tare_point_metric(tare_run_point_at(run, 0), "flush_bytes") ? "cold"
                                                                                    : "warm");
    tare_run_free(run);
}

TEST(launch_delay_is_flagged_and_the_gate_leaves_it_out)
{
    tare_measure_options options = warm_options(7);
    kernel what = {.length_s = 5e-6, .delay_s = 30e-3};
    tare_run *run = new_run();

    measure(run, &what, &options);
    assert_non_null(warning_of(run, 0, "launch-bound"));
    assert_true(metric_of(run, 0, "launch_time")->value >= what.delay_s);

    options.launch_gate = true;
    options.watchdog_s = 20;
    measure(run, &what, &options);
    assert_string_equal(condition_of(run, 1, "launch_gate"), "on");
    assert_true(least_time_s(run, 1) < what.delay_s / 2);
    assert_null(warning_of(run, 1, "launch-bound"));
    tare_run_free(run);
}

TEST(a_function_that_waits_for_the_device_is_measured_without_the_gate)
{
    tare_measure_options options = warm_options(3);
    kernel what = {.length_s = 1e-3, .waits = true};
    tare_run *run = new_run();

    options.launch_gate = true;
    options.watchdog_s = 0.05;
    measure(run, &what, &options);
    assert_string_equal(condition_of(run, 0, "launch_gate"), "off");
    assert_contains(warning_of(run, 0, "without the launch gate"), "did not return within");
    assert_true(least_time_s(run, 0) * 1.01 >= what.least_s);
    tare_run_free(run);
}

TEST(work_in_a_side_stream_needs_that_stream_to_be_given)
{
    tare_measure_options options = warm_options(7);
    kernel what = {.length_s = 20e-3, .stream = bench->new_stream()};
    tare_run *run = new_run();

    options.stream = what.stream;
    measure(run, &what, &options);
    assert_true(least_time_s(run, 0) * 1.01 >= what.least_s);
    assert_null(warning_of(run, 0, "wrong stream"));

    if (bench->sees_other_streams) {
        options.stream = NULL;
        measure(run, &what, &options);
        assert_true(least_time_s(run, 1) < what.least_s / 2);
        assert_non_null(warning_of(run, 1, "wrong stream"));
    }
    tare_run_free(run);
}

TEST(two_kernels_get_a_verdict)
{
    tare_measure_options options = warm_options(0);
    tare_function functions[] = {TARE_FUNCTION_INIT("short", launch, &(kernel){.length_s = 0.5e-3}),
                                 TARE_FUNCTION_INIT("long", launch, &(kernel){.length_s = 10e-3})};
    tare_run *run = new_run();

    options.max_time_s = 120; /* it stops at the verdict */
    assert_ok(tare_compare_functions(run, functions, 2, &options));
    assert_int_equal(tare_run_comparison_at(run, 0)->verdict, TARE_VERDICT_WORSE);
    tare_run_free(run);
}

int run_kernel_tests(void)
{
    const struct CMUnitTest kernels[] = {
        cmocka_unit_test(queued_work_is_timed_and_the_mode_is_saved),
        cmocka_unit_test(launch_delay_is_flagged_and_the_gate_leaves_it_out),
        cmocka_unit_test(a_function_that_waits_for_the_device_is_measured_without_the_gate),
        cmocka_unit_test(work_in_a_side_stream_needs_that_stream_to_be_given),
        cmocka_unit_test(two_kernels_get_a_verdict),
    };

    return cmocka_run_group_tests(kernels, NULL, NULL);
}
