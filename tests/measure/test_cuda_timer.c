/* What only a double of the CUDA driver can show of the timer: exact times, and failures. */
#include "fake_cuda.h"
#include "platform/device/cuda_driver.h"
#include "support.h"

static tare_timer *new_timer(const char *device, void *stream)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;

    options.device = device;
    options.stream = stream;
    assert_ok(tare_timer_open(&timer, &options));
    return timer;
}

/* It must leave nothing behind, and no context current. */
static void close_timer(tare_timer *timer)
{
    int device;

    tare_timer_close(timer);
    assert_int_equal(fake_cuda.live_events, 0);
    assert_int_equal(fake_cuda.context_users, 0);
    assert_int_not_equal(tare_cuda.cuCtxGetDevice(&device), 0);
}

TEST(intervals_are_the_devices_and_stop_waits_for_one_event)
{
    tare_timer *timer = new_timer("cuda", NULL);
    fake_cuda_state before = fake_cuda;
    double elapsed_s;

    fake_cuda_pause(NULL);
    assert_ok(tare_timer_start(timer, NULL));
    for (int step = 0; step < 100; step++) {
        fake_cuda_queue(NULL, 30000);
        assert_ok(tare_timer_checkpoint(timer, "forward", NULL));
        fake_cuda_queue(NULL, 70000);
        assert_ok(tare_timer_checkpoint(timer, "backward", NULL));
    }
    assert_int_equal(fake_cuda.event_waits, before.event_waits);
    fake_cuda_resume(NULL);

    assert_ok(tare_timer_stop(&elapsed_s, timer, NULL, NULL));
    assert_near(tare_timer_interval_at(timer, 0)->total_s, 3e-3, 1e-12);
    assert_near(tare_timer_interval_at(timer, 1)->total_s, 7e-3, 1e-12);
    assert_true(elapsed_s >= 10e-3 - 1e-12);
    assert_true(fake_cuda.event_waits <= before.event_waits + 1);
    assert_int_equal(fake_cuda.device_waits, before.device_waits);
    close_timer(timer);
}

TEST(the_device_comes_from_its_number_the_stream_or_the_thread)
{
    tare_timer *timer = new_timer("auto", NULL);
    tare_cu_context context;
    tare_clock *clock;

    assert_string_equal(tare_timer_device(timer), "cuda:0");
    close_timer(timer);
    timer = new_timer("cuda", fake_cuda_stream(1));
    assert_string_equal(tare_timer_device(timer), "cuda:1");
    close_timer(timer);

    tare_cuda.cuStreamGetCtx(fake_cuda_stream(1), &context);
    tare_cuda.cuCtxPushCurrent_v2(context);
    timer = new_timer("cuda", NULL);
    tare_cuda.cuCtxPopCurrent_v2(&context);
    assert_string_equal(tare_timer_device(timer), "cuda:1");
    close_timer(timer);

    assert_fails(tare_clock_open(&clock, "cuda:2", NULL), TARE_ERR_UNAVAILABLE, "sees 2 devices");
}

TEST(a_driver_that_does_not_start_says_why)
{
    const char *const cases[][2] = {
        {"100", "finds no GPU"}, {"34", "stub"}, {"803", "differ in version"}, {"999", "999"}};
    tare_clock *clock;

    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv("FAKE_CUDA_INIT_ERROR", cases[i][0], true);
        assert_fails(tare_clock_open(&clock, "cuda", NULL), TARE_ERR_UNAVAILABLE, cases[i][1]);
        assert_null(clock);
    }
    tare_timer *timer = new_timer("auto", NULL);
    unsetenv("FAKE_CUDA_INIT_ERROR");
    assert_string_equal(tare_timer_device(timer), "cpu");
    close_timer(timer);
}

TEST(a_stream_of_another_device_is_refused_and_the_timer_runs_on)
{
    tare_timer *timer = new_timer("cuda:0", NULL);
    void *foreign = fake_cuda_stream(1);
    tare_clock *clock;

    assert_fails(tare_clock_open(&clock, "cuda:0", foreign), TARE_ERR_ARGUMENT, "another device");
    assert_ok(tare_timer_start(timer, NULL));
    assert_fails(tare_timer_checkpoint(timer, "lost", foreign), TARE_ERR_ARGUMENT, "cuda:1");
    assert_fails(tare_timer_stop(NULL, timer, "lost", foreign), TARE_ERR_ARGUMENT, "cuda:1");
    assert_ok(tare_timer_stop(NULL, timer, "kept", NULL));
    assert_string_equal(tare_timer_interval_at(timer, 0)->name, "kept");
    assert_null(tare_timer_interval_at(timer, 1));
    close_timer(timer);
}

TEST(a_capture_is_refused_and_never_ruined)
{
    tare_timer *timer = new_timer("cuda", NULL);
    void *captured = fake_cuda_stream(0), *other = fake_cuda_stream(0);

    fake_cuda_capture(captured, true);
    assert_fails(tare_timer_start(timer, captured), TARE_ERR_ARGUMENT, "replay");
    assert_ok(tare_timer_start(timer, other));
    assert_fails(tare_timer_checkpoint(timer, "a", captured), TARE_ERR_ARGUMENT, "replay");
    assert_ok(tare_timer_stop(NULL, timer, NULL, other));
    assert_true(fake_cuda_capture(captured, false));
    close_timer(timer);
}

TEST(a_crashed_kernel_gives_an_error_and_no_times)
{
    tare_timer *timer = new_timer("cuda", NULL);
    double elapsed_s;

    assert_ok(tare_timer_start(timer, NULL));
    assert_ok(tare_timer_checkpoint(timer, "a", NULL));
    fake_cuda.fault = 700;
    assert_fails(tare_timer_stop(&elapsed_s, timer, NULL, NULL), TARE_ERR_DEVICE,
                 "ILLEGAL_ADDRESS");
    fake_cuda.fault = 0;
    assert_true(isnan(elapsed_s));
    assert_null(tare_timer_interval_at(timer, 0));
    close_timer(timer);
}

TEST(running_out_of_events_loses_only_that_checkpoint)
{
    tare_timer *timer = new_timer("cuda", NULL);
    long limit = fake_cuda.event_limit;
    size_t recorded = 0;

    fake_cuda.event_limit = 11;
    fake_cuda_pause(NULL);
    assert_ok(tare_timer_start(timer, NULL));
    for (int i = 0; i < 20; i++)
        recorded += tare_timer_checkpoint(timer, "a", NULL) == TARE_OK;
    assert_contains(tare_last_error(), "OUT_OF_MEMORY");
    fake_cuda_resume(NULL);
    fake_cuda.event_limit = limit;

    assert_ok(tare_timer_stop(NULL, timer, NULL, NULL));
    assert_in_range(recorded, 6, 9);
    assert_int_equal(tare_timer_interval_at(timer, 0)->count, recorded);
    close_timer(timer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_the_devices_and_stop_waits_for_one_event),
        cmocka_unit_test(the_device_comes_from_its_number_the_stream_or_the_thread),
        cmocka_unit_test(a_driver_that_does_not_start_says_why),
        cmocka_unit_test(a_stream_of_another_device_is_refused_and_the_timer_runs_on),
        cmocka_unit_test(a_capture_is_refused_and_never_ruined),
        cmocka_unit_test(a_crashed_kernel_gives_an_error_and_no_times),
        cmocka_unit_test(running_out_of_events_loses_only_that_checkpoint),
    };

    tare_timers_set_enabled(true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
