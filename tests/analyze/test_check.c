/* The gate's statistics. Its rules and views are tested through the command. */
#include <stdio.h>

#include "core/base/random.h"
#include "core/model/metric_uncertainty.h"
#include "core/stats/spread.h"
#include "support.h"

static tare_run *run_of(const double *times, size_t count)
{
    tare_metric_def def = {
        .size = sizeof def, .name = "time", .unit = "s", .direction = TARE_DIRECTION_LOWER};
    tare_metric metric = TARE_METRIC_INIT;
    tare_run *run = new_run();

    assert_ok(tare_run_define_metric(run, &def));
    metric.name = "time";
    for (size_t i = 0; i < count; i++) {
        char name[24];
        tare_point *point;
        snprintf(name, sizeof name, "b%zu", i);
        metric.value = times[i];
        assert_ok(tare_run_add_point(&point, run, name, ""));
        assert_ok(tare_point_set_metric(point, &metric));
    }
    return run;
}

/* `times` has a row of `width` benchmarks for each Run. The last row is checked against the rest.
 */
static tare_run *check_rows(const double *times, size_t runs, size_t width, bool follow_history)
{
    tare_check_options options = TARE_CHECK_OPTIONS_INIT;
    tare_history *history;
    tare_run *baseline = NULL, *current = run_of(times + (runs - 1) * width, width), *result;

    assert_ok(tare_history_new(&history));
    for (size_t i = 0; i + 1 < runs; i++) {
        tare_run_free(baseline);
        baseline = run_of(times + i * width, width);
        assert_ok(tare_history_add_run(history, baseline));
    }
    options.history = history;
    options.follow_history = follow_history;
    assert_ok(tare_check(&result, baseline, current, &options));
    tare_history_free(history);
    tare_run_free(baseline);
    tare_run_free(current);
    return result;
}

static tare_comparison check_series(const double *times, size_t runs, bool follow_history)
{
    tare_run *result = check_rows(times, runs, 1, follow_history);
    tare_comparison found = *tare_run_comparison_at(result, 0);

    tare_run_free(result);
    return found;
}

static void fill(double *times, size_t count, double level, double noise, tare_random *random)
{
    for (size_t i = 0; i < count; i++)
        times[i] = level * exp(noise * tare_random_normal(random));
}

static size_t count_worse(const tare_run *result, size_t first)
{
    size_t worse = 0;

    for (size_t i = first; tare_run_comparison_at(result, i); i++)
        worse += tare_run_comparison_at(result, i)->verdict == TARE_VERDICT_WORSE;
    return worse;
}

enum {
    WIDTH = 200,
    RUNS = 21
};

static double suite[RUNS * WIDTH];

TEST(a_large_noisy_suite_rarely_cries_wolf_and_a_slowdown_is_found)
{
    tare_random random = {1};
    size_t alarms = 0, found = 0;

    for (int trial = 0; trial < 40; trial++) {
        fill(suite, COUNT(suite), 1, 0.03, &random);
        suite[COUNT(suite) - WIDTH] *= 1.2;
        tare_run *result = check_rows(suite, RUNS, WIDTH, true);
        found += tare_run_comparison_at(result, 0)->verdict == TARE_VERDICT_WORSE;
        alarms += count_worse(result, 1) > 0;
        tare_run_free(result);
    }
    assert_in_range(alarms, 0, 3);
    assert_in_range(found, 37, 40);
}

TEST(without_history_the_suite_shows_the_noise_but_a_common_slowdown_still_fails)
{
    tare_random random = {2};

    fill(suite, 2 * WIDTH, 1, 0.03, &random);
    tare_run *result = check_rows(suite, 2, WIDTH, false);
    assert_int_equal(tare_run_comparison_at(result, 0)->basis, TARE_BASIS_SUITE);
    assert_int_equal(tare_run_gate(result), TARE_GATE_PASSED);
    tare_run_free(result);

    fill(suite + WIDTH, WIDTH, 1.3, 0.03, &random);
    result = check_rows(suite, 2, WIDTH, false);
    assert_in_range(count_worse(result, 0), WIDTH - 5, WIDTH);
    tare_run_free(result);
}

static tare_status measure_unchanged(tare_run **out, void *random, const char *const *names,
                                     size_t count)
{
    assert_non_null(names[count - 1]);
    fill(suite, WIDTH, 1, 0.03, random);
    *out = run_of(suite, WIDTH);
    return TARE_OK;
}

TEST(a_rerun_does_not_convict_on_a_lucky_baseline)
{
    tare_random random = {7};
    tare_check_options options = {.size = sizeof options,
                                  .threshold = NAN,
                                  .rerun = measure_unchanged,
                                  .rerun_context = &random};
    size_t alarms = 0;

    for (int trial = 0; trial < 200; trial++) {
        fill(suite, 2 * WIDTH, 1, 0.03, &random);
        tare_run *baseline = run_of(suite, WIDTH), *current = run_of(suite + WIDTH, WIDTH), *result;
        assert_ok(tare_check(&result, baseline, current, &options));
        alarms += count_worse(result, 0) > 0;
        tare_run_free(result);
        tare_run_free(current);
        tare_run_free(baseline);
    }
    assert_in_range(alarms, 0, 10);
}

TEST(one_bad_run_in_the_history_does_not_blind_the_gate)
{
    tare_random random = {3};

    fill(suite, COUNT(suite), 1, 0.02, &random);
    fill(suite + 9 * WIDTH, WIDTH, 2, 0.2, &random);
    suite[COUNT(suite) - WIDTH] = 1.2;
    tare_run *result = check_rows(suite, RUNS, WIDTH, true);
    assert_true(count_worse(result, 0) == 1 && count_worse(result, 1) == 0);
    tare_run_free(result);
}

TEST(a_spike_like_those_of_the_history_is_no_finding)
{
    tare_random random = {7};

    fill(suite, COUNT(suite), 1, 0.02, &random);
    for (size_t i = 1; i < RUNS; i++)
        suite[i * WIDTH + i] = 1.5;
    suite[COUNT(suite) - WIDTH] = 3;
    tare_run *result = check_rows(suite, RUNS, WIDTH, true);
    assert_int_equal(tare_run_comparison_at(result, RUNS - 1)->verdict, TARE_VERDICT_INCONCLUSIVE);
    assert_int_equal(tare_run_comparison_at(result, 0)->verdict, TARE_VERDICT_WORSE);
    tare_run_free(result);
}

TEST(the_reference_is_the_level_since_the_last_change)
{
    tare_random random = {4};
    double times[31];

    fill(times, 20, 2, 0.01, &random);
    fill(times + 20, 10, 1, 0.01, &random);
    times[30] = 1.2;
    tare_comparison found = check_series(times, 31, true);
    assert_true(found.verdict == TARE_VERDICT_WORSE && found.severity == TARE_SEVERITY_MAJOR);
    assert_int_equal(found.runs, 10);
    assert_near(found.baseline_value, 1, 0.01);
}

TEST(a_slow_last_run_is_the_reference_only_if_it_was_chosen)
{
    tare_random random = {5};
    double times[22];

    fill(times, 20, 1, 0.01, &random);
    times[20] = times[21] = 1.5;
    assert_int_equal(check_series(times, 22, true).verdict, TARE_VERDICT_WORSE);
    assert_int_equal(check_series(times, 22, false).verdict, TARE_VERDICT_SAME);
}

TEST(a_benchmark_with_two_modes_may_fall_into_either)
{
    double times[21];

    for (size_t i = 0; i < COUNT(times); i++)
        times[i] = (i * i % 7 == 1 || i == 20 ? 1.3 : 1) + 0.001 * (double)(i % 3);
    assert_int_equal(check_series(times, 21, true).verdict, TARE_VERDICT_INCONCLUSIVE);
}

TEST(exact_histories_and_zeros_need_no_noise)
{
    assert_int_equal(check_series((double[]){0, 0, 0, 0, 0, 0}, 6, true).verdict,
                     TARE_VERDICT_SAME);
    assert_int_equal(check_series((double[]){0, 0, 0, 0, 0, 5}, 6, true).severity,
                     TARE_SEVERITY_CRITICAL);
    assert_int_equal(check_series((double[]){7, 7, 7, 7, 7, 8}, 6, true).verdict,
                     TARE_VERDICT_WORSE);
    assert_int_equal(check_series((double[]){0, 2, 0, 1, 3, 0, 1, 2}, 8, true).verdict,
                     TARE_VERDICT_INCONCLUSIVE);
    assert_int_equal(check_series((double[]){1, 1.05}, 2, false).verdict, TARE_VERDICT_SAME);
}

TEST(shrinking_finds_a_common_spread_and_spares_a_wild_one)
{
    tare_random random = {6};
    tare_spread spreads[300] = {{100, 10}, {0, 10}, {0, 0}};

    for (size_t i = 3; i < COUNT(spreads); i++) {
        spreads[i].dof = 10;
        for (int k = 0; k < 10; k++)
            spreads[i].variance += pow(tare_random_normal(&random), 2) / 10;
    }
    tare_shrink_spreads(spreads, COUNT(spreads));
    assert_true(spreads[0].variance == 100 && spreads[1].variance == 0);
    assert_near(spreads[2].variance, 1, 0.1);
    for (size_t i = 3; i < COUNT(spreads); i++)
        assert_true(spreads[i].dof > 20 && fabs(spreads[i].variance - 1) < 0.7);
}

TEST(samples_of_one_process_count_as_one)
{
    double samples[] = {1, 1, 2, 2, 3, 3, 4, 4};
    uint32_t blocks[] = {0, 0, 1, 1, 2, 2, 3, 3};
    tare_metric metric = TARE_METRIC_INIT;

    metric.samples = samples;
    metric.sample_count = 8;
    assert_near(tare_uncertainty_of(&metric).error, sqrt(10.0 / 7 / 8), 1e-15);
    metric.blocks = blocks;
    assert_near(tare_uncertainty_of(&metric).error, sqrt(5.0 / 3 / 4), 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_noisy_suite_rarely_cries_wolf_and_a_slowdown_is_found),
        cmocka_unit_test(
            without_history_the_suite_shows_the_noise_but_a_common_slowdown_still_fails),
        cmocka_unit_test(a_rerun_does_not_convict_on_a_lucky_baseline),
        cmocka_unit_test(one_bad_run_in_the_history_does_not_blind_the_gate),
        cmocka_unit_test(a_spike_like_those_of_the_history_is_no_finding),
        cmocka_unit_test(the_reference_is_the_level_since_the_last_change),
        cmocka_unit_test(a_slow_last_run_is_the_reference_only_if_it_was_chosen),
        cmocka_unit_test(a_benchmark_with_two_modes_may_fall_into_either),
        cmocka_unit_test(exact_histories_and_zeros_need_no_noise),
        cmocka_unit_test(shrinking_finds_a_common_spread_and_spares_a_wild_one),
        cmocka_unit_test(samples_of_one_process_count_as_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
