/* The memory analysis, on a heap that only counts. */
#include "core/base/random.h"
#include "heap.h"

static tare_memory_analysis *analysis;
static tare_memory_options options;
static tare_random noise;
static double garbage;
static int call;

static int set_up(__attribute__((unused)) void **state)
{
    options = (tare_memory_options){sizeof options, .gauges = new_heap(1e5), .gauge_count = 1,
                                    .max_time_s = 1e6};
    return call = 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    tare_memory_analysis_free(analysis);
    analysis = NULL;
    return 0;
}

static const tare_memory_pool *analyze(tare_callback *body)
{
    tear_down(NULL);
    call = 0;
    assert_ok(tare_analyze_memory(&analysis, body, NULL, &options));
    return tare_memory_pool_at(analysis, 0);
}

static void assert_only_suggestion(const char *code, const char *part)
{
    assert_non_null(tare_memory_suggestion_at(analysis, 0));
    assert_string_equal(tare_memory_suggestion_at(analysis, 0)->code, code);
    assert_contains(tare_memory_suggestion_at(analysis, 0)->text, part);
    assert_null(tare_memory_suggestion_at(analysis, 1));
}

#define BODY(name) static int name(__attribute__((unused)) void *context)

static void stage(const char *name, double temporary, double kept)
{
    tare_memory_stage_begin(name);
    take(temporary + kept);
    take(-temporary);
    tare_memory_stage_end();
}

BODY(healthy)
{
    tare_memory_stage_begin("load");
    take(10);
    stage("decode", 200, 5);
    stage("decode", 100, 5);
    tare_memory_stage_end();
    stage("sum", 30, 0);
    take(-20);
    return 0;
}

TEST(a_healthy_pipeline_has_its_true_peaks_and_no_suggestion)
{
    const tare_memory_pool *pool = analyze(healthy);

    assert_near(pool->baseline_bytes, 100 * MiB, 0);
    assert_near(pool->first.peak_bytes, 215 * MiB, 0);
    assert_near(pool->first.retained_bytes, 0, 0);
    assert_int_equal(pool->trend, TARE_MEMORY_STEADY);
    assert_int_equal(pool->stage_count, 3);
    assert_string_equal(pool->stages[1]->path, "load/decode");
    assert_near(pool->stages[1]->later.peak_bytes, 205 * MiB, 0);
    assert_near(pool->stages[1]->later.retained_bytes, 10 * MiB, 0);
    assert_near(pool->stages[2]->first.peak_bytes, 30 * MiB, 0);
    assert_null(tare_memory_suggestion_at(analysis, 0));
}

BODY(leaking)
{
    stage("load", 50, 0);
    stage("log", 0, 2 + 0.1 * tare_random_normal(&noise));
    return 0;
}

TEST(a_leak_is_measured_and_traced_to_its_stage)
{
    const tare_memory_pool *pool = analyze(leaking);

    assert_int_equal(pool->trend, TARE_MEMORY_LEAK);
    assert_near(pool->growth_bytes.estimate / MiB, 2, 0.1);
    assert_only_suggestion("leak", "Stage 'log' leaves");
}

static int calls_to_fill;

BODY(caching)
{
    take(call++ < calls_to_fill ? 64 : 0.002 * tare_random_normal(&noise));
    return 0;
}

TEST(a_cache_that_fills_is_no_leak)
{
    for (calls_to_fill = 1; calls_to_fill <= 12; calls_to_fill++) {
        assert_int_equal(analyze(caching)->trend, TARE_MEMORY_CACHE);
        assert_null(tare_memory_suggestion_at(analysis, 0));
    }
    options.calls = 1;
    assert_true(isnan(analyze(caching)->growth_bytes.estimate));
    assert_only_suggestion("retained", "64.00 MiB");
}

BODY(large)
{
    stage("small", 10, 0);
    stage("join", 1500, 0);
    return 0;
}

TEST(a_large_peak_is_worse_near_the_limit)
{
    analyze(large);
    assert_only_suggestion("large_peak", "Stage 'join' takes 1.465 GiB");
    new_heap(1700);
    analyze(large);
    assert_only_suggestion("near_limit", "1.465 GiB of the 1.562 GiB");
}

BODY(littering)
{
    take(garbage = 40);
    return 0;
}

BODY(collect)
{
    take(-garbage);
    garbage = 0;
    return 0;
}

TEST(what_only_the_collector_frees_is_garbage)
{
    options.collect = collect;
    assert_int_equal(analyze(littering)->trend, TARE_MEMORY_STEADY);
    assert_only_suggestion("garbage", "40.00 MiB");
}

TEST(repeats_stop_before_a_leak_uses_up_the_memory)
{
    new_heap(250);
    options.calls = 100;
    assert_int_equal(analyze(littering)->calls, 3);
    assert_contains(tare_memory_warning_at(analysis, 0), "Call 4 was not made");
}

BODY(failing_third)
{
    return ++call >= 3;
}

BODY(unbalanced)
{
    tare_memory_stage_begin("open");
    return 0;
}

TEST(failures_are_named)
{
    assert_int_equal(analyze(failing_third)->calls, 2);
    assert_contains(tare_memory_warning_at(analysis, 0), "Call 3 failed");
    tear_down(NULL);
    assert_fails(tare_analyze_memory(&analysis, failing_third, NULL, &options), TARE_ERR_WORKLOAD,
                 "call 1");
    assert_fails(tare_analyze_memory(&analysis, unbalanced, NULL, &options), TARE_ERR_ARGUMENT,
                 "'open' began");
}

TEST(a_run_has_a_point_for_each_stage)
{
    tare_run *run = new_run();

    analyze(healthy);
    assert_ok(tare_run_add_memory_analysis(run, "etl", analysis));
    assert_string_equal(tare_map_get(tare_point_tags(tare_run_point_at(run, 2)), "stage"),
                        "load/decode");
    assert_near(metric_of(run, 2, "peak_usage_bytes")->value, 205 * MiB, 0);
    assert_int_equal(tare_run_metric_def(run, "peak_usage_bytes")->direction, TARE_DIRECTION_LOWER);
    tare_run_free(run);
}

static const char *code_for(const double *mebibytes, size_t count, double step_s)
{
    double bytes[8], shares[8], times_s[8];

    for (size_t i = 0; i < count; i++) {
        bytes[i] = mebibytes[i] * MiB;
        shares[i] = mebibytes[i] / 1000;
        times_s[i] = (double)i * step_s;
    }
    tear_down(NULL);
    assert_ok(
        tare_analyze_memory_readings(&analysis, bytes, shares, step_s > 0 ? times_s : NULL, count));
    return tare_memory_suggestion_at(analysis, 0) ? tare_memory_suggestion_at(analysis, 0)->code
                                                  : "";
}

TEST(readings_show_a_leak_by_their_slope_and_not_by_their_ends)
{
    assert_string_equal(code_for((double[]){100, 120, 140}, 3, 0), "leak");
    assert_string_equal(code_for((double[]){100, NAN, 140, 160}, 4, 0), "leak");
    assert_string_equal(code_for((double[]){100, 100, 100, 100, 100, 500}, 6, 0), "");
    assert_string_equal(code_for((double[]){100, 104, 108, 112}, 4, 0), "");
    assert_string_equal(code_for((double[]){100, 104, 108, 112}, 4, 0.1), "leak");
    assert_near(tare_memory_suggestion_at(analysis, 0)->bytes, 40 * MiB, 1);
    assert_string_equal(code_for((double[]){950, 100}, 2, 0), "near_limit");
    assert_string_equal(code_for((double[]){850, 850}, 2, 0), "high_use");
    assert_string_equal(code_for(NULL, 0, 0), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_healthy_pipeline_has_its_true_peaks_and_no_suggestion,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_leak_is_measured_and_traced_to_its_stage, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_cache_that_fills_is_no_leak, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_large_peak_is_worse_near_the_limit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_only_the_collector_frees_is_garbage, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(repeats_stop_before_a_leak_uses_up_the_memory, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(failures_are_named, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_run_has_a_point_for_each_stage, set_up, tear_down),
        cmocka_unit_test_setup_teardown(readings_show_a_leak_by_their_slope_and_not_by_their_ends,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
