/* Edge cases and coverage. tests/oracle checks the numbers against SciPy. */
#include "core/base/random.h"
#include "support.h"

static const double a[] = {10.1, 9.8, 10.3, 10.0, 9.9, 10.2, 10.4, 9.7};
static const double b[] = {10.65, 10.52, 11.04, 10.15, 10.83, 10.61, 10.33, 10.98};
static const double tenths[] = {0.1, 0.1, 0.1}, ones[] = {1, 1, 1};

TEST(empty_and_non_finite_samples_are_refused)
{
    const double holed[] = {1, NAN, 3}, endless[] = {INFINITY};
    tare_summary summary;
    tare_interval interval;
    tare_test_result test;

    assert_fails(tare_summarize(&summary, a, 0), TARE_ERR_ARGUMENT, "empty");
    assert_fails(tare_summarize(&summary, holed, 3), TARE_ERR_ARGUMENT, "index 1 is NaN");
    assert_fails(tare_bootstrap(&interval, endless, 1, NULL), TARE_ERR_ARGUMENT, "infinite");
    assert_fails(tare_mean_interval(&interval, a, 8, 95), TARE_ERR_ARGUMENT, "confidence");
    assert_fails(tare_welch_test(&test, a, 8, holed, 3), TARE_ERR_ARGUMENT, "NaN");
    assert_fails(tare_mann_whitney_test(&test, a, 0, b, 8), TARE_ERR_ARGUMENT, "empty");
    assert_fails(tare_wilcoxon_test(&test, a, holed, 3), TARE_ERR_ARGUMENT, "NaN");
}

TEST(one_value_has_no_spread_and_no_bounds)
{
    tare_summary summary;
    tare_interval intervals[3];

    assert_ok(tare_summarize(&summary, a, 1));
    assert_true(isnan(summary.stddev) && isnan(summary.cv));
    assert_ok(tare_mean_interval(&intervals[0], a, 1, 0.95));
    assert_ok(tare_median_interval(&intervals[1], a, 1, 0.95));
    assert_ok(tare_bootstrap(&intervals[2], a, 1, NULL));
    for (size_t i = 0; i < COUNT(intervals); i++)
        assert_true(intervals[i].estimate == a[0] && isnan(intervals[i].lower));
}

TEST(constants_have_defined_answers)
{
    tare_interval interval;
    tare_test_result test;

    assert_ok(tare_bootstrap(&interval, tenths, 3, NULL));
    assert_true(interval.lower == 0.1 && interval.upper == 0.1);
    assert_ok(tare_welch_test(&test, tenths, 3, tenths, 3));
    assert_true(isnan(test.p_value) && test.effect_size == 0);
    assert_ok(tare_welch_test(&test, tenths, 3, ones, 3));
    assert_true(test.p_value == 0 && test.statistic == -INFINITY && test.effect_size == -INFINITY);
    assert_ok(tare_mann_whitney_test(&test, ones, 3, ones, 3));
    assert_near(test.p_value, 1, 0);
    assert_ok(tare_wilcoxon_test(&test, ones, ones, 3));
    assert_true(test.p_value == 1 && test.statistic == 0);
}

TEST(five_pairs_cannot_be_significant_and_say_so)
{
    tare_test_result test;

    assert_ok(tare_wilcoxon_test(&test, a, b, 5));
    assert_near(test.least_p_value, 0.0625, 0);
    assert_near(test.effect_size, -1, 0);
}

TEST(an_outlier_is_found_even_among_equal_values)
{
    const double values[] = {5, 5, 5, 5, 900};
    bool flags[5];

    assert_ok(tare_find_outliers(flags, values, 5, 3.5));
    assert_true(flags[4] && !flags[0]);
    assert_ok(tare_find_outliers(flags, values + 3, 2, 0.1));
    assert_false(flags[0] || flags[1]);
}

TEST(the_bootstrap_depends_on_data_and_seed_alone)
{
    tare_bootstrap_options options = TARE_BOOTSTRAP_OPTIONS_INIT;
    tare_interval first, again, reseeded;

    options.resamples = 200;
    assert_ok(tare_bootstrap(&first, b, 8, &options));
    assert_ok(tare_bootstrap(&again, b, 8, &options));
    options.seed = 1;
    assert_ok(tare_bootstrap(&reseeded, b, 8, &options));
    assert_memory_equal(&first, &again, sizeof first);
    assert_memory_not_equal(&first, &reseeded, sizeof first);
}

typedef tare_status interval_fn(tare_interval *, const double *, size_t, double);

/* On a series with mean 0 in which each value keeps `memory` of the last. */
static double coverage(interval_fn *method, size_t count, double memory)
{
    const int trials = 4000;
    tare_random random = {count};
    double values[400], covered = 0;

    for (int trial = 0; trial < trials; trial++) {
        tare_interval interval;
        for (size_t i = 0; i < count; i++)
            values[i] = (i ? memory * values[i - 1] : 0) + tare_random_normal(&random);
        assert_ok(method(&interval, values, count, 0.95));
        covered += interval.lower <= 0 && interval.upper >= 0;
    }
    return covered / trials;
}

TEST(the_default_interval_covers_at_small_sizes)
{
    assert_near(coverage(tare_mean_interval, 5, 0), 0.95, 0.012);
    assert_near(coverage(tare_mean_interval, 10, 0), 0.95, 0.012);
    assert_true(coverage(tare_median_interval, 10, 0) > 0.95);
}

TEST(the_serial_interval_covers_correlated_values)
{
    assert_true(coverage(tare_mean_interval, 400, 0.8) < 0.6);
    assert_true(coverage(tare_serial_mean_interval, 400, 0.8) > 0.92);
}

TEST(the_median_interval_states_the_level_it_attains)
{
    tare_interval interval;

    assert_ok(tare_median_interval(&interval, a, 5, 0.95));
    assert_near(interval.confidence, 0.9375, 1e-12);
    assert_true(interval.lower == 9.8 && interval.upper == 10.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_and_non_finite_samples_are_refused),
        cmocka_unit_test(one_value_has_no_spread_and_no_bounds),
        cmocka_unit_test(constants_have_defined_answers),
        cmocka_unit_test(five_pairs_cannot_be_significant_and_say_so),
        cmocka_unit_test(an_outlier_is_found_even_among_equal_values),
        cmocka_unit_test(the_bootstrap_depends_on_data_and_seed_alone),
        cmocka_unit_test(the_default_interval_covers_at_small_sizes),
        cmocka_unit_test(the_serial_interval_covers_correlated_values),
        cmocka_unit_test(the_median_interval_states_the_level_it_attains),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
