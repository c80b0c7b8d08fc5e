/* What the interval timer promises on every clock. */
#include <malloc.h>

#include "measure/runner/launch_gate.h"
#include "measure/timer/timer.h"
#include "support.h"
#include "workbench.h"

/* Two clocks never quite agree. */
static const double slack = 1.01;

static tare_timer *new_timer(size_t max_pending)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;

    options.clock = bench_clock;
    options.max_pending = max_pending;
    assert_ok(tare_timer_open(&timer, &options));
    return timer;
}

static double total_of(const tare_timer *timer, size_t index, const char *name, size_t count)
{
    const tare_timer_interval *interval = tare_timer_interval_at(timer, index);

    assert_non_null(interval);
    assert_string_equal(interval->name, name);
    assert_int_equal(interval->count, count);
    return interval->total_s;
}

/* Whatever waits for the stream from now on makes `resume` fail, after the watchdog's limit. */
static void pause_stream(tare_launch_gate *gate, void *stream)
{
    assert_ok(tare_launch_gate_start(gate, bench_clock, 20));
    assert_ok(tare_launch_gate_close(gate, stream));
}

static void resume(tare_launch_gate *gate)
{
    bool nothing_waited = tare_launch_gate_open(gate);

    tare_launch_gate_end(gate);
    assert_true(nothing_waited);
}

TEST(intervals_contain_their_work_and_add_up)
{
    tare_timer *timer = new_timer(0);
    double began_s = now_s(), elapsed_s;

    assert_ok(tare_timer_start(timer, NULL));
    size_t first = bench->work(NULL, 2e-3);
    assert_ok(tare_timer_checkpoint(timer, "b", NULL));
    size_t second = bench->work(NULL, 6e-3);
    assert_ok(tare_timer_checkpoint(timer, "a", NULL));
    size_t third = bench->work(NULL, 3e-3);
    assert_ok(tare_timer_stop(&elapsed_s, timer, "b", NULL));
    double wall_s = now_s() - began_s;

    double b_s = total_of(timer, 0, "b", 2), a_s = total_of(timer, 1, "a", 1);
    assert_null(tare_timer_interval_at(timer, 2));
    assert_true(b_s * slack >= bench->length_s(first) + bench->length_s(third));
    assert_true(a_s * slack >= bench->length_s(second));
    assert_near(a_s + b_s, elapsed_s, 1e-12);
    assert_true(elapsed_s <= wall_s * slack);
    tare_timer_close(timer);
}

TEST(a_start_forgets_even_what_is_still_queued)
{
    tare_timer *timer = new_timer(0);
    double elapsed_s;

    assert_ok(tare_timer_start(timer, NULL));
    bench->work(NULL, 2e-3);
    assert_ok(tare_timer_checkpoint(timer, "old", NULL));
    assert_ok(tare_timer_start(timer, NULL));
    assert_ok(tare_timer_checkpoint(timer, "new", NULL));
    size_t unnamed = bench->work(NULL, 2e-3);
    assert_ok(tare_timer_stop(&elapsed_s, timer, NULL, NULL));
    assert_true((elapsed_s - total_of(timer, 0, "new", 1)) * slack >= bench->length_s(unnamed));
    assert_null(tare_timer_interval_at(timer, 1));
    tare_timer_close(timer);
}

TEST(calls_out_of_order_are_errors)
{
    tare_timer *timer = new_timer(0);
    double elapsed_s;

    assert_fails(tare_timer_stop(&elapsed_s, timer, NULL, NULL), TARE_ERR_ARGUMENT, "before start");
    assert_true(isnan(elapsed_s));
    assert_fails(tare_timer_checkpoint(timer, "a", NULL), TARE_ERR_ARGUMENT, "before start");
    assert_ok(tare_timer_start(timer, NULL));
    assert_fails(tare_timer_checkpoint(timer, NULL, NULL), TARE_ERR_ARGUMENT, "name is NULL");
    assert_ok(tare_timer_stop(NULL, timer, "a", NULL));
    assert_fails(tare_timer_stop(NULL, timer, NULL, NULL), TARE_ERR_ARGUMENT, "after stop");
    total_of(timer, 0, "a", 1);
    tare_timer_close(timer);
}

TEST(the_switch_stops_a_running_timer_until_its_next_start)
{
    tare_timer *timer = new_timer(0);
    double elapsed_s;

    assert_ok(tare_timer_start(timer, NULL));
    bench->work(NULL, 1e-3);
    tare_timers_set_enabled(false);
    assert_ok(tare_timer_checkpoint(timer, "off", NULL));
    tare_timers_set_enabled(true);
    assert_ok(tare_timer_checkpoint(timer, "still off", NULL));
    assert_ok(tare_timer_stop(&elapsed_s, timer, "end", NULL));
    assert_near(elapsed_s, 0, 0);
    assert_null(tare_timer_interval_at(timer, 0));

    assert_ok(tare_timer_start(timer, NULL));
    size_t work = bench->work(NULL, 1e-3);
    assert_ok(tare_timer_stop(NULL, timer, "on", NULL));
    assert_true(total_of(timer, 0, "on", 1) * slack >= bench->length_s(work));
    tare_timer_close(timer);
}

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();

    return heap.uordblks + heap.hblkhd;
}

TEST(memory_is_bounded_over_many_checkpoints)
{
    const size_t most_ahead = 500, count = bench->many_checkpoints;
    tare_timer *timer = new_timer(0);
    size_t before = heap_bytes();
    double elapsed_s;

    assert_ok(tare_timer_start(timer, NULL));
    for (size_t i = 0; i < count; i++) {
        assert_ok(tare_timer_checkpoint(timer, i % 2 ? "odd" : "even", NULL));
        if (bench->finish && i % most_ahead == 0)
            bench->finish();
    }
    assert_true(timer->pending.capacity <= 2 * (most_ahead + 2));
    assert_true(heap_bytes() < before + (2 << 20));
    assert_ok(tare_timer_stop(&elapsed_s, timer, NULL, NULL));

    double sum_s = total_of(timer, 0, "even", count / 2) + total_of(timer, 1, "odd", count / 2);
    assert_null(tare_timer_event_at(timer, 4096));
    const tare_event *latest = tare_timer_event_at(timer, 4095);
    assert_string_equal(latest->name, "odd");
    assert_near(latest->time_s + latest->duration_s, sum_s, 1e-9);
    assert_true(sum_s <= elapsed_s + 1e-9);
    tare_timer_close(timer);
}

TEST(marks_never_wait_and_the_pool_grows_only_to_its_cap)
{
    const size_t cap = 50;
    tare_timer *timer = new_timer(cap);
    tare_launch_gate gate;

    pause_stream(&gate, tare_clock_stream(bench_clock));
    assert_ok(tare_timer_start(timer, NULL));
    size_t work = bench->work(NULL, 1e-3);
    for (size_t i = 0; i < cap; i++)
        assert_ok(tare_timer_checkpoint(timer, "queued", NULL));
    assert_fails(tare_timer_checkpoint(timer, "one more", NULL), TARE_ERR_DEVICE, "50 checkpoints");
    resume(&gate);

    assert_ok(tare_timer_stop(NULL, timer, "end", NULL));
    assert_true(total_of(timer, 0, "queued", cap) * slack >= bench->length_s(work));
    total_of(timer, 1, "end", 1);
    tare_timer_close(timer);
}

TEST(stop_does_not_wait_for_other_streams)
{
    void *ours = bench->new_stream(), *other = bench->new_stream();
    tare_timer *timer = new_timer(0);
    tare_launch_gate gate;
    double elapsed_s;

    pause_stream(&gate, other);
    assert_ok(tare_timer_start(timer, ours));
    size_t work = bench->work(ours, 1e-3);
    assert_ok(tare_timer_stop(&elapsed_s, timer, NULL, ours));
    resume(&gate);
    bench->finish();
    assert_true(elapsed_s * slack >= bench->length_s(work));
    tare_timer_close(timer);
}

TEST(a_mark_that_overtakes_one_in_another_stream_gives_no_negative_time)
{
    void *slow = bench->new_stream(), *fast = bench->new_stream();
    tare_timer *timer = new_timer(0);
    double elapsed_s;

    assert_ok(tare_timer_start(timer, slow));
    size_t work = bench->work(slow, 10e-3);
    assert_ok(tare_timer_checkpoint(timer, "slow", slow));
    assert_ok(tare_timer_stop(&elapsed_s, timer, "fast", fast));
    assert_true(total_of(timer, 1, "fast", 1) >= 0);
    assert_true(elapsed_s * slack >= bench->length_s(work));
    tare_timer_close(timer);
}

int run_timer_tests(void)
{
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(intervals_contain_their_work_and_add_up),
        cmocka_unit_test(a_start_forgets_even_what_is_still_queued),
        cmocka_unit_test(calls_out_of_order_are_errors),
        cmocka_unit_test(the_switch_stops_a_running_timer_until_its_next_start),
        cmocka_unit_test(memory_is_bounded_over_many_checkpoints),
    };
    const struct CMUnitTest with_streams[] = {
        cmocka_unit_test(marks_never_wait_and_the_pool_grows_only_to_its_cap),
        cmocka_unit_test(stop_does_not_wait_for_other_streams),
        cmocka_unit_test(a_mark_that_overtakes_one_in_another_stream_gives_no_negative_time),
    };

    int failures = cmocka_run_group_tests(anywhere, NULL, NULL);
    return failures + (bench->new_stream ? cmocka_run_group_tests(with_streams, NULL, NULL) : 0);
}
