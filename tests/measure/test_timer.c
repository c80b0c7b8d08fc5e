/* The interval timer's logic, on a scripted clock. tests/conformance has it on the real ones. */
#include <stdio.h>

#include "measure/timer/timer.h"
#include "points.h"
#include "scripted.h"

static script play;
static tare_timer *timer;

static void begin(size_t trace_length)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;

    begin_script(&play, 1);
    play.reading_ns = 0;
    play.now_ns = 777;
    options.clock = play.clock;
    options.trace_length = trace_length;
    assert_ok(tare_timer_open(&timer, &options));
    assert_ok(tare_timer_start(timer, NULL));
}

static void end(void)
{
    tare_timer_close(timer);
    end_script(&play);
}

static void spend(int64_t microseconds, const char *name)
{
    play.now_ns += 1000 * microseconds;
    assert_ok(tare_timer_checkpoint(timer, name, NULL));
}

static void assert_interval(size_t index, const char *name, double microseconds, size_t count)
{
    const tare_timer_interval *interval = tare_timer_interval_at(timer, index);

    assert_non_null(interval);
    assert_string_equal(interval->name, name);
    assert_near(interval->total_s, microseconds * 1e-6, 1e-15);
    assert_int_equal(interval->count, count);
}

TEST(names_accumulate_in_the_order_of_first_use_since_the_start)
{
    double elapsed_s;
    begin(0);

    for (int step = 0; step < 100; step++) {
        spend(3, "load");
        spend(5, "compute");
    }
    assert_null(tare_timer_interval_at(timer, 0));
    play.now_ns += 7000;
    assert_ok(tare_timer_stop(&elapsed_s, timer, NULL, NULL));
    assert_near(elapsed_s, 807e-6, 1e-15);
    assert_interval(0, "load", 300, 100);
    assert_interval(1, "compute", 500, 100);

    assert_ok(tare_timer_start(timer, NULL));
    spend(2, "compute");
    assert_ok(tare_timer_stop(NULL, timer, "save", NULL));
    assert_interval(0, "compute", 2, 1);
    assert_interval(1, "save", 0, 1);
    assert_null(tare_timer_interval_at(timer, 2));
    end();
}

TEST(a_name_is_its_content_and_not_its_address)
{
    char buffer[8];
    begin(0);

    for (int i = 0; i < 6; i++) {
        snprintf(buffer, sizeof buffer, "%.*s", i % 3, "ab");
        spend(i + 1, buffer);
    }
    char *freed = strdup("ab");
    spend(100, freed);
    free(freed);
    assert_ok(tare_timer_stop(NULL, timer, NULL, NULL));
    assert_interval(0, "", 1 + 4, 2);
    assert_interval(1, "a", 2 + 5, 2);
    assert_interval(2, "ab", 3 + 6 + 100, 3);
    end();
}

TEST(names_that_never_come_back_do_not_pile_up)
{
    char name[32];
    begin(0);

    for (int step = 0; step < 2000; step++) {
        assert_ok(tare_timer_start(timer, NULL));
        snprintf(name, sizeof name, "step %d", step);
        spend(1, name);
        assert_ok(tare_timer_stop(NULL, timer, NULL, NULL));
        assert_interval(0, name, 1, 1);
        assert_true(timer->totals.by_name.count < 300);
    }

    assert_ok(tare_timer_start(timer, NULL));
    for (int i = 0; i < 100000; i++) {
        snprintf(name, sizeof name, "%d", i);
        spend(1, name);
    }
    assert_fails(tare_timer_checkpoint(timer, "more", NULL), TARE_ERR_ARGUMENT, "100000 names");
    assert_ok(tare_timer_stop(NULL, timer, "99999", NULL));
    assert_interval(99999, "99999", 1, 2);
    end();
}

TEST(the_trace_keeps_the_latest_intervals)
{
    char *trace;
    begin(2);

    spend(10, "dropped");
    spend(20, "say \"a\"");
    spend(30, "b");
    assert_ok(tare_timer_stop(NULL, timer, NULL, NULL));
    assert_interval(0, "dropped", 10, 1);
    assert_null(tare_timer_event_at(timer, 2));

    assert_ok(tare_timer_to_trace(&trace, timer));
    assert_ok(tare_map_set_json(tare_run_metadata(play.run), "parses", trace));
    assert_null(strstr(trace, "dropped"));
    assert_contains(strstr(trace, "\"say \\\"a\\\"\", \"ph\": \"X\""),
                    "\"ts\": 10.0, \"dur\": 20.0");
    assert_contains(strstr(trace, "\"b\""), "\"ts\": 30.0, \"dur\": 30.0");
    tare_free(trace);
    end();
}

TEST(a_point_has_the_totals_and_the_events)
{
    tare_point *point;
    begin(0);

    spend(10, "time");
    spend(20, "load");
    assert_fails(tare_timer_add_point(&point, timer, play.run, "x"), TARE_ERR_ARGUMENT, "stop it");
    assert_ok(tare_timer_stop(NULL, timer, "load", NULL));
    assert_ok(tare_timer_add_point(&point, timer, play.run, "step"));
    assert_near(metric_of(play.run, 0, "time")->value, 30e-6, 1e-15);
    assert_near(metric_of(play.run, 0, "time/time")->value, 10e-6, 1e-15);
    assert_int_equal(metric_of(play.run, 0, "time/load")->n, 2);
    assert_string_equal(tare_run_metric_def(play.run, "time/load")->unit, "s");
    assert_string_equal(condition_of(play.run, 0, "clock"), "scripted");
    assert_near(tare_point_event_at(point, 1)->time_s, 10e-6, 1e-15);
    assert_null(tare_point_event_at(point, 3));
    end();
}

TEST(a_timer_that_is_off_needs_no_device_and_claims_no_time)
{
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_run *run = new_run();
    tare_point *point;
    double elapsed_s;

    options.device = "cuda:9999";
    tare_timers_set_enabled(false);
    assert_false(tare_timers_enabled());
    assert_ok(tare_timer_open(&timer, &options));
    assert_string_equal(tare_timer_device(timer), "cuda:9999");
    assert_ok(tare_timer_stop(NULL, timer, NULL, NULL));
    assert_ok(tare_timer_start(timer, NULL));
    assert_ok(tare_timer_checkpoint(timer, "a", NULL));
    assert_ok(tare_timer_stop(&elapsed_s, timer, "b", NULL));
    assert_near(elapsed_s, 0, 0);
    assert_ok(tare_timer_add_point(&point, timer, run, "step"));
    assert_int_equal(tare_point_get_info(point)->status, TARE_OUTCOME_SKIPPED);
    assert_null(tare_point_metric(point, "time"));

    tare_timers_set_enabled(true);
    assert_fails(tare_timer_start(timer, NULL), TARE_ERR_UNAVAILABLE, "CUDA");
    tare_timer_close(timer);
    tare_run_free(run);
}

TEST(bad_options_are_refused)
{
    const char *const devices[] = {"", "gpu", "cpu:0", "cuda:", "cuda:-1", "cuda:1x", "cuda:12345"};
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    begin_script(&play, 1);

    for (size_t i = 0; i < COUNT(devices); i++) {
        options.device = devices[i];
        assert_fails(tare_timer_open(&timer, &options), TARE_ERR_ARGUMENT, "is not a device");
        assert_null(timer);
    }
    options.clock = play.clock;
    assert_fails(tare_timer_open(&timer, &options), TARE_ERR_ARGUMENT, "not both");
    options.device = NULL;
    options.trace_length = SIZE_MAX;
    assert_fails(tare_timer_open(&timer, &options), TARE_ERR_ARGUMENT, "at most");
    end_script(&play);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_accumulate_in_the_order_of_first_use_since_the_start),
        cmocka_unit_test(a_name_is_its_content_and_not_its_address),
        cmocka_unit_test(names_that_never_come_back_do_not_pile_up),
        cmocka_unit_test(the_trace_keeps_the_latest_intervals),
        cmocka_unit_test(a_point_has_the_totals_and_the_events),
        cmocka_unit_test(a_timer_that_is_off_needs_no_device_and_claims_no_time),
        cmocka_unit_test(bad_options_are_refused),
    };

    tare_timers_set_enabled(true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
