#include <sched.h>

#include "scripted.h"

static tare_status measure(script *play, actor *who)
{
    tare_function function = TARE_FUNCTION_INIT("f", act, who);

    who->play = play;
    return tare_measure_function(play->run, &function, &play->options);
}

static const char *first_warning(const script *play)
{
    return tare_point_warning_at(tare_run_point_at(play->run, 0), 0);
}

TEST(the_cost_of_the_clock_is_removed)
{
    script play;
    begin_script(&play, 1);
    play.options.max_samples = 20;

    assert_ok(measure(&play, &(actor){.cost_ns = 1000}));
    assert_near(metric_of(play.run, 0, "time")->value, 1e-6, 1e-15);
    assert_near(metric_of(play.run, 0, "calls_per_sample")->value, 100, 0);
    assert_near(metric_of(play.run, 0, "harness_time")->value, 30e-9 / 100, 1e-15);
    assert_string_equal(
        tare_map_get(tare_point_conditions(tare_run_point_at(play.run, 0)), "clock"), "scripted");
    assert_null(first_warning(&play));
    end_script(&play);
}

TEST(a_coarse_clock_gets_longer_batches)
{
    script play;
    begin_script(&play, 1);
    play.tick_ns = 10000;

    assert_ok(measure(&play, &(actor){.cost_ns = 1000}));
    assert_near(metric_of(play.run, 0, "calls_per_sample")->value, 10000, 100);
    assert_near(metric_of(play.run, 0, "time")->value, 1e-6, 1e-9);
    end_script(&play);
}

static double compile_then_settle(actor *self)
{
    return self->calls == 0 ? 5000 : fmax(1, 3 - 0.05 * (double)self->calls);
}

TEST(warm_up_outlasts_falling_times_and_reports_the_first_call)
{
    script play;
    begin_script(&play, 1);

    assert_ok(measure(&play, &(actor){.cost_ns = 1e6, .vary = compile_then_settle}));
    assert_near(metric_of(play.run, 0, "first_call_time")->value, 5, 1e-6);
    assert_near(metric_of(play.run, 0, "time")->value, 1e-3, 1e-12);
    end_script(&play);
}

TEST(counts_are_kept_to)
{
    script play;
    actor slow = {.cost_ns = 2e9};
    begin_script(&play, 1);
    play.options.warmup = 3;
    play.options.min_samples = play.options.max_samples = 25;

    assert_ok(measure(&play, &slow));
    assert_int_equal(slow.calls, 28);
    assert_int_equal(metric_of(play.run, 0, "time")->sample_count, 25);
    end_script(&play);
}

TEST(a_batch_length_that_is_given_is_kept)
{
    script play;
    actor quick = {.play = &play, .cost_ns = 1000};
    tare_function function = TARE_FUNCTION_INIT("f", act, &quick);
    begin_script(&play, 1);
    function.calls_per_sample = 7;
    play.options.warmup = 3;
    play.options.max_samples = 10;

    assert_ok(tare_measure_function(play.run, &function, &play.options));
    assert_int_equal(quick.calls, 73);
    assert_near(metric_of(play.run, 0, "time")->value, 1e-6, 1e-15);
    end_script(&play);
}

TEST(it_stops_at_the_precision_asked_for)
{
    script play;
    begin_script(&play, 1);
    play.options.precision = 0.002;

    assert_ok(measure(&play, &(actor){.cost_ns = 1e6, .vary = jitter}));
    const tare_metric *time = metric_of(play.run, 0, "time");
    assert_near(time->upper / time->value - 1, 0.0018, 0.0002);
    assert_null(first_warning(&play));
    end_script(&play);
}

TEST(it_stops_at_the_time_limit_and_says_if_that_was_too_soon)
{
    script play;
    begin_script(&play, 1);
    play.options.precision = 0.0001;
    play.options.max_time_s = 0.5;

    assert_ok(measure(&play, &(actor){.cost_ns = 1e6, .vary = jitter}));
    assert_near((double)play.now_ns, 0.5e9, 2e6);
    assert_contains(first_warning(&play), "precision of 0.01% was not reached");
    end_script(&play);
}

typedef struct queue {
    script *play;
    int64_t queued_ns;
    int setups, teardowns, failure;
} queue;

static int enqueue(void *context)
{
    queue *device = context;

    device->queued_ns += 200000;
    return device->failure;
}

static int drain(void *context)
{
    queue *device = context;

    device->play->now_ns += device->queued_ns;
    device->queued_ns = 0;
    return 0;
}

static int upload(void *context)
{
    queue *device = context;

    device->queued_ns += 7000000;
    device->setups++;
    return 0;
}

static int release(void *context)
{
    queue *device = context;

    device->play->now_ns += 3000000;
    device->teardowns++;
    return 0;
}

static tare_function queued_function(queue *device)
{
    tare_function function = TARE_FUNCTION_INIT("kernel", enqueue, device);

    function.setup = upload;
    function.teardown = release;
    function.sync = drain;
    return function;
}

TEST(queued_work_is_timed_and_hooks_are_not)
{
    script play;
    queue device = {.play = &play};
    tare_function function = queued_function(&device);
    begin_script(&play, 1);
    function.items = 10;
    function.bytes = 4096;

    assert_ok(tare_measure_function(play.run, &function, &play.options));
    assert_near(metric_of(play.run, 0, "time")->value, 200e-6, 1e-15);
    assert_near(metric_of(play.run, 0, "items_per_second")->value, 50000, 1e-6);
    assert_near(metric_of(play.run, 0, "bytes_per_second")->value, 4096 / 200e-6, 1e-3);
    assert_int_equal(tare_run_metric_def(play.run, "bytes_per_second")->direction,
                     TARE_DIRECTION_HIGHER);
    assert_int_equal(device.setups, device.teardowns);
    end_script(&play);
}

TEST(a_failing_body_is_torn_down_and_recorded)
{
    script play;
    queue device = {.play = &play, .failure = 7};
    tare_function function = queued_function(&device);
    begin_script(&play, 1);

    assert_fails(tare_measure_function(play.run, &function, &play.options), TARE_ERR_WORKLOAD,
                 "'kernel' failed, returning 7");
    assert_int_equal(device.teardowns, 1);
    assert_int_equal(tare_point_get_info(tare_run_point_at(play.run, 0))->status,
                     TARE_OUTCOME_FAILED);
    assert_null(tare_point_metric(tare_run_point_at(play.run, 0), "time"));
    end_script(&play);
}

TEST(a_body_that_takes_no_time_is_flagged_and_never_zero)
{
    script play;
    begin_script(&play, 1);
    play.options.warmup = 1000;
    play.options.max_samples = 10;

    assert_ok(measure(&play, &(actor){.cost_ns = 0}));
    assert_true(metric_of(play.run, 0, "time")->value > 0);
    assert_contains(first_warning(&play), "optimised away");
    end_script(&play);
}

static bool stop_after_fifty(void *context, const tare_progress *progress)
{
    *(tare_progress *)context = *progress;
    return progress->samples < 50;
}

TEST(stopping_keeps_what_was_measured)
{
    script play;
    tare_progress last;
    begin_script(&play, 1);
    play.options.min_samples = 80;
    play.options.progress = stop_after_fifty;
    play.options.progress_context = &last;

    assert_int_equal(measure(&play, &(actor){.cost_ns = 1e8}), TARE_ERR_INTERRUPTED);
    assert_int_equal(metric_of(play.run, 0, "time")->n, 50);
    assert_near(last.remaining_s, 3, 1e-3);
    assert_contains(first_warning(&play), "Interrupted after 50 samples");
    end_script(&play);
}

static int count_cpus(void *context)
{
    cpu_set_t cpus;

    sched_getaffinity(0, sizeof cpus, &cpus);
    *(int *)context = CPU_COUNT(&cpus);
    return 0;
}

TEST(pinning_lasts_only_for_the_measurement)
{
    tare_measure_options options = {.size = sizeof options, .max_samples = 2, .warmup = 1};
    int before, during, after;
    tare_function function = TARE_FUNCTION_INIT("f", count_cpus, &during);
    tare_run *run = new_run();
    tare_quantity cpu = tare_format_quantity(sched_getcpu(), "");

    count_cpus(&before);
    options.pin = cpu.text;
    assert_ok(tare_measure_function(run, &function, &options));
    options.pin = "1023";
    assert_fails(tare_measure_function(run, &function, &options), TARE_ERR_ARGUMENT, "cannot pin");
    count_cpus(&after);
    assert_true(during == 1 && after == before);
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cost_of_the_clock_is_removed),
        cmocka_unit_test(a_coarse_clock_gets_longer_batches),
        cmocka_unit_test(warm_up_outlasts_falling_times_and_reports_the_first_call),
        cmocka_unit_test(counts_are_kept_to),
        cmocka_unit_test(a_batch_length_that_is_given_is_kept),
        cmocka_unit_test(it_stops_at_the_precision_asked_for),
        cmocka_unit_test(it_stops_at_the_time_limit_and_says_if_that_was_too_soon),
        cmocka_unit_test(queued_work_is_timed_and_hooks_are_not),
        cmocka_unit_test(a_failing_body_is_torn_down_and_recorded),
        cmocka_unit_test(a_body_that_takes_no_time_is_flagged_and_never_zero),
        cmocka_unit_test(stopping_keeps_what_was_measured),
        cmocka_unit_test(pinning_lasts_only_for_the_measurement),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
