/* The alert engine, on scripted times. */
#include "support.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "observe/alert/alerter.h"

#define MiB 1048576.0

static tare_alert heard[64];
static size_t heard_count;
static double now_s;
static tare_random noise;

static int hear(void *context, const tare_alert *alert)
{
    (void)context;
    assert_true(heard_count < COUNT(heard));
    heard[heard_count++] = *alert;
    return 0;
}

static tare_alerter alerter = {.listener = {hear, NULL}};

static tare_status set_rule(const char *text)
{
    tare_armed_rule armed;
    tare_gauge_state *gauge;

    TARE_TRY(tare_read_rule(&gauge, &armed, &alerter, text));
    return tare_gauge_set_rule(gauge, &armed);
}

static void observe(double time_s, const char *metric, double value)
{
    tare_gauge_state *gauge;

    assert_ok(tare_alerter_find(&gauge, &alerter, metric));
    tare_gauge_observe(gauge, time_s, value, alerter.listener);
}

static void define(const char *name, const char *unit, double ceiling)
{
    assert_ok(tare_alerter_define(&alerter,
                                  &(tare_gauge_def){sizeof(tare_gauge_def), name, unit, ceiling}));
}

static void start(const char *rule)
{
    tare_alerter_clear(&alerter);
    heard_count = 0;
    now_s = 0;
    alerter.now_s = 0;
    define("memory", "B", 4096 * MiB);
    define("load", "%", 100);
    define("rate", "items/s", 0);
    assert_ok(set_rule(rule));
}

/* One reading a second. */
static void hold(const char *metric, double value, int seconds)
{
    for (int i = 0; i < seconds; i++)
        observe(now_s++, metric, value);
}

static tare_gauge gauge_at(size_t index)
{
    return tare_gauge_describe(tare_table_at(&alerter.gauges, index));
}

TEST(a_breach_must_last_fires_once_and_recovers)
{
    start("memory > 100MiB for 10s");
    hold("memory", 110 * MiB, 10);
    hold("memory", 50 * MiB, 1);
    hold("memory", 110 * MiB, 10);
    assert_int_equal(heard_count, 0);

    hold("memory", 110 * MiB, 1000);
    assert_int_equal(heard_count, 1);
    assert_near(heard[0].time_s, 21, 0);
    assert_contains(heard[0].message, "memory is 110.0 MiB, above 100.0 MiB for 10 s");
    assert_int_equal(gauge_at(0).firing, 1);

    hold("memory", 50 * MiB, 10);
    assert_int_equal(heard_count, 1);
    hold("memory", 50 * MiB, 100);
    assert_int_equal(heard_count, 2);
    assert_int_equal(heard[1].state, TARE_ALERT_RECOVERED);
    assert_int_equal(heard[1].severity, TARE_ALERT_INFO);
}

TEST(one_reading_fires_only_when_asked_to)
{
    start("rate < 100");
    hold("rate", 100, 5);
    hold("rate", 1, 1);
    hold("rate", 200, 1);
    assert_int_equal(heard_count, 0);
    assert_ok(set_rule("rate < 100 for 0"));
    hold("rate", 1, 1);
    assert_int_equal(heard_count, 1);
}

TEST(a_value_that_is_no_number_breaks_a_limit)
{
    start("rate > 10");
    hold("rate", 2, 5);
    hold("rate", NAN, 5);
    assert_int_equal(heard_count, 1);
    assert_string_equal(heard[0].message, "rate is not a number");
    assert_near(gauge_at(2).mean, 2, 0);
}

TEST(a_breach_that_grows_worse_is_still_announced_once)
{
    start("rate > 100");
    for (int round = 0; round < 3; round++) {
        hold("rate", 110, 5);
        hold("rate", 900, 1);
        hold("rate", 110, 5);
        hold("rate", 160, 5);
    }
    assert_int_equal(heard_count, 1);
    assert_int_equal(heard[0].severity, TARE_ALERT_INFO);

    assert_ok(set_rule("rate > 150 as critical"));
    hold("rate", 160, 5);
    assert_int_equal(heard_count, 2);
    assert_int_equal(heard[1].severity, TARE_ALERT_CRITICAL);
}

TEST(severity_follows_the_ratio_or_the_room_that_is_left)
{
    static const struct {
        const char *rule, *metric;
        double value;
        tare_alert_severity severity;
    } cases[] = {
        {"rate > 100", "rate", 120, TARE_ALERT_INFO},
        {"rate > 100", "rate", 150, TARE_ALERT_WARNING},
        {"rate > 100", "rate", 200, TARE_ALERT_ERROR},
        {"rate > 100", "rate", 201, TARE_ALERT_CRITICAL},
        {"rate > 0", "rate", 1, TARE_ALERT_CRITICAL},
        {"rate < 100", "rate", 90, TARE_ALERT_INFO},
        {"rate < 100", "rate", 60, TARE_ALERT_ERROR},
        {"rate < 100", "rate", 0, TARE_ALERT_CRITICAL},
        {"rate < -10", "rate", -13, TARE_ALERT_WARNING},
        {"load > 85", "load", 86, TARE_ALERT_INFO},
        {"load > 85%", "load", 90, TARE_ALERT_WARNING},
        {"load > 85", "load", 95, TARE_ALERT_ERROR},
        {"load > 85", "load", 100, TARE_ALERT_CRITICAL},
        {"load > 85 as warning", "load", 100, TARE_ALERT_WARNING},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        start(cases[i].rule);
        hold(cases[i].metric, cases[i].value, 5);
        assert_int_equal(heard_count, 1);
        assert_int_equal(heard[0].severity, cases[i].severity);
    }
}

TEST(noise_around_the_limit_does_not_flap)
{
    for (int spread = 1; spread <= 25; spread++) {
        start("rate > 100 as error");
        for (int i = 0; i < 5000; i++)
            hold("rate", 100 + spread * tare_random_normal(&noise), 1);
        assert_in_range(heard_count, 1, 7);
    }
}

TEST(a_value_that_settles_just_inside_the_limit_recovers_later)
{
    start("rate > 100");
    hold("rate", 110, 5);
    hold("rate", 99, 29);
    assert_int_equal(heard_count, 1);
    hold("rate", 99, 1);
    assert_int_equal(heard_count, 2);
}

TEST(a_trend_means_the_same_at_any_interval)
{
    static const double intervals_s[] = {0.001, 0.1, 5, 60};

    for (size_t i = 0; i < COUNT(intervals_s); i++) {
        start("rate > 1M");
        for (int step = 0; step * intervals_s[i] < 300; step++) {
            now_s = step * intervals_s[i];
            observe(now_s, "rate", 1000 + 2 * now_s);
            observe(now_s, "load", 90 - 1e-4 * now_s);
        }
        assert_int_equal(gauge_at(2).trend, TARE_TREND_INCREASING);
        assert_near(gauge_at(2).slope_per_s, 2, 1e-6);
        assert_int_equal(gauge_at(1).trend, TARE_TREND_STABLE);
    }
}

TEST(a_silence_is_noticed_and_so_is_its_end)
{
    start("rate silent for 1min");
    tare_alerter_advance(&alerter, 59);
    assert_int_equal(heard_count, 0);
    tare_alerter_advance(&alerter, 60);
    tare_alerter_advance(&alerter, now_s = 600);
    hold("rate", 5, 3);
    assert_int_equal(heard_count, 2);
    assert_contains(heard[0].message, "rate has not arrived for 60 s");
    assert_contains(heard[1].message, "arriving again after 10 min");

    start("rate silent");
    for (int i = 0; i < 3; i++)
        observe(500 + 20 * i, "rate", 1);
    tare_alerter_advance(&alerter, 739);
    assert_int_equal(heard_count, 0);
    tare_alerter_advance(&alerter, 740);
    assert_int_equal(heard_count, 1);
}

static double leak(double t)
{
    return 500 + 2 * t;
}

static double noisy_leak(double t)
{
    return leak(t) + 100 * tare_random_uniform(&noise);
}

static double leak_after_warm_up(double t)
{
    return fmin(25 * t, 500) + 2 * t;
}

static double leak_under_teeth(double t)
{
    return leak(t) + 10 * fmod(t, 17);
}

static double leak_in_steps(double t)
{
    return leak(t - fmod(t, 30));
}

static double warm_up(double t)
{
    return 100 + 1000 * (1 - exp(-t / 4));
}

static double teeth(double t)
{
    return 500 + 40 * fmod(t, 6);
}

static double long_teeth(double t)
{
    return 500 + 20 * fmod(t, 70);
}

static double steady(double t)
{
    return 3000 + (t > 100 ? 500 : 0) + 50 * tare_random_normal(&noise);
}

static double late_leak(double t)
{
    return 500 + 5 * fmax(0, t - 100000);
}

/* Shapes are in MiB. */
static void follow(double shape(double), double until_s, double interval_s)
{
    while (now_s < until_s) {
        now_s += interval_s;
        observe(now_s, "memory", shape(now_s) * MiB);
    }
}

TEST(a_leak_is_forecast)
{
    double (*const shapes[])(double) = {leak, noisy_leak, leak_after_warm_up, leak_under_teeth,
                                        leak_in_steps};

    for (size_t i = 0; i < COUNT(shapes); i++) {
        start("memory full for 5s");
        follow(shapes[i], 900, 0.25);
        assert_int_equal(gauge_at(0).firing, 1);
        assert_near(gauge_at(0).growth_per_s / MiB, 2, 0.1);
        assert_near(gauge_at(0).seconds_left, (4096 - leak(900)) / 2, 100);
        assert_in_range(heard_count, 1, 3);
    }
}

TEST(a_warm_up_a_saw_tooth_and_a_step_are_no_leak)
{
    double (*const shapes[])(double) = {warm_up, teeth, steady};

    for (size_t i = 0; i < COUNT(shapes); i++) {
        start("memory full");
        follow(shapes[i], 2000, 0.1);
        assert_int_equal(heard_count, 0);
        assert_true(isnan(gauge_at(0).seconds_left));
    }
}

TEST(only_the_first_long_tooth_passes_for_a_leak)
{
    start("memory full");
    follow(long_teeth, 5000, 0.5);
    assert_int_equal(heard_count, 2);
    assert_int_equal(heard[1].state, TARE_ALERT_RECOVERED);
    assert_true(heard[1].time_s < 100);
}

TEST(a_leak_that_begins_after_a_day_is_seen_within_a_minute)
{
    start("memory full");
    follow(late_leak, 100060, 1);
    assert_int_equal(heard_count, 1);
    assert_near(gauge_at(0).seconds_left, (4096 - 800) / 5.0, 100);
    assert_contains(heard[0].message, "it would reach 4.000 GiB in about");
}

TEST(limits_are_read_in_any_fitting_unit)
{
    static const struct {
        const char *rule;
        double limit;
    } cases[] = {{"memory>2GiB", 2048 * MiB},
                 {" memory > 2 GB for 1 s ", 2e9},
                 {"memory above 1.5G", 1536 * MiB},
                 {"memory > 25%", 1024 * MiB},
                 {"memory > 1e6", 1e6}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        start(cases[i].rule);
        hold("memory", 4000 * MiB, 3);
        assert_int_equal(heard_count, 1);
        assert_near(heard[0].limit, cases[i].limit, 0);
    }
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"memroy > 1",
         "unknown metric 'memroy'. Define it first, or use one of: memory, load, rate"},
        {"memory >= 1", "found '>='"},
        {"memory >", "expected a limit"},
        {"memory > nan", "expected a limit"},
        {"memory > 5s", "memory is in B, which 's' does not measure"},
        {"memory > 1G for ever", "'ever' is not a duration"},
        {"memory > 1G within 1h", "found 'within'"},
        {"memory > 1G as fatal", "found 'fatal'"},
    };
    start("rate > 1");
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(set_rule(cases[i][0]), TARE_ERR_ARGUMENT, cases[i][1]);
}

static void execute(tare_track_record *record, double seconds, bool failed, int times)
{
    tare_execution run = {sizeof run, "etl", seconds, failed, 10};

    for (int i = 0; i < times; i++)
        assert_ok(tare_track_record_add(record, &run, hear, NULL));
}

TEST(a_job_turns_slow_fails_and_recovers)
{
    tare_track_record record = TARE_TRACK_RECORD_INIT;

    heard_count = 0;
    execute(&record, 12, false, 100);
    assert_int_equal(record.health, TARE_HEALTH_GOOD);
    execute(&record, 13, false, 10);
    assert_int_equal(record.health, TARE_HEALTH_DEGRADED);
    assert_int_equal(heard_count, 1);
    assert_string_equal(heard[0].metric, "pipeline_etl_time");

    execute(&record, 999, true, 11);
    assert_int_equal(record.health, TARE_HEALTH_CRITICAL);
    assert_near(record.max_s, 13, 0);
    assert_int_equal(heard_count, 2);
    assert_near(heard[1].value, 0.35, 1e-12);

    execute(&record, 9, false, 20);
    assert_int_equal(record.health, TARE_HEALTH_GOOD);
    assert_int_equal(heard_count, 4);
    assert_near(record.mean_s, (1200 + 130 + 180) / 130.0, 1e-9);
}

static double loading(double t)
{
    return 20 + 130 * fmin(t, 12);
}

static double fast_leak(double t)
{
    return 20 + 130 * t;
}

TEST(loading_a_model_is_no_leak_but_going_on_so_is)
{
    start("memory full");
    follow(loading, 300, 0.1);
    assert_int_equal(heard_count, 0);

    start("memory full");
    follow(fast_leak, 25, 0.1); /* it is full at 31 s */
    assert_int_equal(heard_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_breach_must_last_fires_once_and_recovers),
        cmocka_unit_test(one_reading_fires_only_when_asked_to),
        cmocka_unit_test(a_value_that_is_no_number_breaks_a_limit),
        cmocka_unit_test(a_breach_that_grows_worse_is_still_announced_once),
        cmocka_unit_test(severity_follows_the_ratio_or_the_room_that_is_left),
        cmocka_unit_test(noise_around_the_limit_does_not_flap),
        cmocka_unit_test(a_value_that_settles_just_inside_the_limit_recovers_later),
        cmocka_unit_test(a_trend_means_the_same_at_any_interval),
        cmocka_unit_test(a_silence_is_noticed_and_so_is_its_end),
        cmocka_unit_test(a_leak_is_forecast),
        cmocka_unit_test(a_warm_up_a_saw_tooth_and_a_step_are_no_leak),
        cmocka_unit_test(only_the_first_long_tooth_passes_for_a_leak),
        cmocka_unit_test(a_leak_that_begins_after_a_day_is_seen_within_a_minute),
        cmocka_unit_test(limits_are_read_in_any_fitting_unit),
        cmocka_unit_test(loading_a_model_is_no_leak_but_going_on_so_is),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_job_turns_slow_fails_and_recovers),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    tare_alerter_clear(&alerter);
    return failures;
}
