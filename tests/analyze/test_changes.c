#include <float.h>

#include "core/base/random.h"
#include "support.h"

enum {
    LENGTH = 200,
    TRIALS = 40
};

static tare_changes *changes_in(const double *values, size_t count)
{
    tare_changes *changes;

    assert_ok(tare_find_changes(&changes, values, count, NULL));
    return changes;
}

/* The only change, or 0 if there is none, or SIZE_MAX if there are several. */
static size_t only_change(const double *values, size_t count)
{
    tare_changes *changes = changes_in(values, count);
    size_t index = changes->count == 1 ? changes->items[0]->index : changes->count ? SIZE_MAX : 0;

    tare_changes_free(changes);
    return index;
}

static void fill_noise(double *values, size_t count, uint64_t seed)
{
    tare_random random = {seed};

    for (size_t i = 0; i < count; i++)
        values[i] = tare_random_normal(&random);
}

static void add(double *values, size_t from, size_t to, double amount)
{
    for (size_t i = from; i < to; i++)
        values[i] += amount;
}

TEST(every_method_finds_an_exact_step_wherever_it_is)
{
    for (int method = TARE_CHANGES_PELT; method <= TARE_CHANGES_WINDOW; method++) {
        for (size_t count = 6; count <= 40; count++) {
            for (size_t step = 3; step + 3 <= count; step++) {
                tare_change_options options = {sizeof options, (tare_change_method)method, 0, 0};
                tare_changes *changes;
                double values[40];
                for (size_t i = 0; i < count; i++)
                    values[i] = i < step ? 100 : 120;

                assert_ok(tare_find_changes(&changes, values, count, &options));
                assert_int_equal(changes->count, 1);
                assert_int_equal(changes->items[0]->index, step);
                assert_near(changes->items[0]->before, 100, 0);
                assert_near(changes->items[0]->shift, 20, 0);
                assert_false(changes->items[0]->bend);
                assert_int_equal(changes->outlier_count, 0);
                tare_changes_free(changes);
            }
        }
    }
}

TEST(constant_short_and_straight_series_have_no_change)
{
    double values[LENGTH] = {0};

    for (size_t count = 0; count < 10; count++) {
        tare_changes *changes = changes_in(values, count);
        assert_int_equal(changes->count + changes->outlier_count, 0);
        assert_int_equal(changes->searched, count >= 6);
        tare_changes_free(changes);
    }
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = 0.1 * (double)i;
    for (size_t count = 6; count <= LENGTH; count += 7)
        assert_int_equal(only_change(values, count), 0);
}

/* Other detectors report a lone spike as two changes. */
TEST(a_dip_of_one_value_is_an_outlier_and_the_steps_after_it_are_changes)
{
    double values[100];
    fill_noise(values, 100, 1);
    add(values, 0, 100, 1000);
    add(values, 20, 60, -30);
    values[14] = 700;

    tare_changes *changes = changes_in(values, 100);
    assert_int_equal(changes->count, 2);
    assert_int_equal(changes->items[0]->index, 20);
    assert_int_equal(changes->items[1]->index, 60);
    assert_near(changes->items[0]->shift, -30, 1);
    assert_int_equal(changes->outlier_count, 1);
    assert_int_equal(changes->outliers[0], 14);
    tare_changes_free(changes);
}

TEST(the_third_value_at_a_new_level_makes_it_a_change)
{
    double values[20];
    fill_noise(values, 20, 2);
    add(values, 17, 20, 10);

    tare_changes *changes = changes_in(values, 19);
    assert_int_equal(changes->count, 0);
    assert_int_equal(changes->outliers[changes->outlier_count - 1], 18);
    tare_changes_free(changes);
    assert_int_equal(only_change(values, 20), 17);
}

TEST(units_and_offsets_do_not_matter)
{
    static const double maps[][2] = {{1e-9, 0}, {1e300, 0}, {-1e-300, 0}, {1, 1e12}, {1.5e307, 0}};

    for (size_t m = 0; m < COUNT(maps); m++) {
        double values[LENGTH];
        fill_noise(values, LENGTH, 3);
        for (size_t i = 0; i < LENGTH; i++)
            values[i] = (values[i] + (i < 77 ? -5 : 5)) * maps[m][0] + maps[m][1];
        assert_int_equal(only_change(values, LENGTH), 77);
    }
}

TEST(a_small_exact_step_is_found_beside_a_huge_one)
{
    double values[30] = {0};
    add(values, 10, 30, 1 << 30);
    add(values, 20, 30, 4096);

    tare_changes *changes = changes_in(values, 30);
    assert_int_equal(changes->count, 2);
    assert_near(changes->items[1]->shift, 4096, 0);
    tare_changes_free(changes);
}

TEST(a_step_spread_over_a_few_values_is_one_change)
{
    double values[LENGTH];
    fill_noise(values, LENGTH, 4);
    for (size_t i = 98; i < 103; i++)
        add(values, i, LENGTH, 5);

    assert_in_range(only_change(values, LENGTH), 99, 101);
}

TEST(the_start_of_a_climb_is_a_bend)
{
    double values[80];
    fill_noise(values, 80, 5);
    for (size_t i = 40; i < 80; i++)
        add(values, i, 80, 1);

    tare_changes *changes = changes_in(values, 80);
    assert_int_equal(changes->count, 1);
    assert_in_range(changes->items[0]->index, 37, 43);
    assert_true(changes->items[0]->bend && changes->items[0]->shift > 0);
    tare_changes_free(changes);
}

TEST(smooth_growth_is_no_step)
{
    for (size_t count = 30; count <= LENGTH; count += 17) {
        double values[LENGTH];
        fill_noise(values, count, count);
        for (size_t i = 0; i < count; i++)
            values[i] += 500 / (1 + exp(4 - 10 * (double)i / (double)count));

        tare_changes *changes = changes_in(values, count);
        assert_in_range(changes->count, 0, 3);
        for (size_t i = 0; i < changes->count; i++)
            assert_true(changes->items[i]->bend);
        tare_changes_free(changes);
    }
}

TEST(ragged_teeth_are_no_change_until_they_move_as_a_whole)
{
    tare_random random = {7};
    double values[600];

    for (size_t i = 0, reset = 0; i < COUNT(values); i++) {
        double jump = tare_random_normal(&random) > 0 ? exp(tare_random_normal(&random) - 1) : 0;
        values[i] = i == reset ? tare_random_normal(&random) : values[i - 1] + jump;
        reset += i == reset ? 20 + i * 7 % 19 : 0;
    }
    assert_int_equal(only_change(values, COUNT(values)), 0);
    add(values, 333, COUNT(values), 20);
    assert_int_equal(only_change(values, COUNT(values)), 333);
}

TEST(regressions_and_their_fixes_are_no_saw_tooth)
{
    static const size_t edges[] = {20, 31, 70, 95, 120, 128, 160, 181};
    double values[LENGTH];
    fill_noise(values, LENGTH, 8);
    for (size_t i = 0; i < COUNT(edges); i += 2)
        add(values, edges[i], edges[i + 1], 12);

    tare_changes *changes = changes_in(values, LENGTH);
    assert_int_equal(changes->count, COUNT(edges));
    for (size_t i = 0; i < COUNT(edges); i++)
        assert_int_equal(changes->items[i]->index, edges[i]);
    tare_changes_free(changes);
}

/* bench/bench_changes.py measures how often this holds, over many more patterns. */
TEST(a_plain_pattern_is_no_change_but_a_large_step_on_top_of_it_is)
{
    for (size_t kind = 0; kind < 4; kind++) {
        double values[LENGTH];
        fill_noise(values, LENGTH, 1);
        for (size_t i = 0; i < LENGTH; i++) {
            double spikes = i % 37 == 5 ? 30 : 0, trend = 0.2 * (double)i;
            double weekly = i % 21 < 15 ? 20 : 0, saw_tooth = (double)(i % 25);
            values[i] += (double[]){spikes, trend, weekly, saw_tooth}[kind];
        }
        assert_int_equal(only_change(values, LENGTH), 0);
        add(values, 90, LENGTH, 40);
        assert_int_equal(only_change(values, LENGTH), 90);
    }
}

static double squared_error(const double *values, size_t from, size_t to)
{
    double sum = 0, square_sum = 0;

    for (size_t i = from; i < to; i++) {
        sum += values[i];
        square_sum += values[i] * values[i];
    }
    return square_sum - sum * sum / (double)(to - from);
}

/* Tries every last cut for every end, pruning nothing. */
static double least_cost(const double *values, size_t count, const tare_change_options *options)
{
    double costs[LENGTH + 1] = {-options->penalty};

    for (size_t end = 1; end <= count; end++) {
        costs[end] = INFINITY;
        for (size_t cut = 0; cut + options->min_size <= end; cut++)
            costs[end] =
                fmin(costs[end], costs[cut] + options->penalty + squared_error(values, cut, end));
    }
    return costs[count];
}

TEST(with_a_penalty_pelt_finds_the_least_cost)
{
    for (size_t trial = 0; trial < TRIALS; trial++) {
        tare_change_options options = {sizeof options, TARE_CHANGES_PELT, 1 + trial % 7,
                                       0.5 + (double)trial};
        tare_changes *changes;
        double values[LENGTH], cost = 0;
        fill_noise(values, LENGTH, trial);
        for (size_t i = 0; i < LENGTH; i++)
            values[i] += trial % 2 ? (double)(i % 25) : 0.02 * (double)(trial * i);

        assert_ok(tare_find_changes(&changes, values, LENGTH, &options));
        size_t from = 0;
        for (size_t i = 0; i < changes->count; from = changes->items[i++]->index)
            cost += squared_error(values, from, changes->items[i]->index) + options.penalty;
        assert_near(cost + squared_error(values, from, LENGTH),
                    least_cost(values, LENGTH, &options), 1e-6);
        tare_changes_free(changes);
    }
}

TEST(any_series_gives_finite_changes_at_least_min_size_apart)
{
    tare_random random = {6};

    for (size_t trial = 0; trial < 1500; trial++) {
        tare_change_options options = {sizeof options, (tare_change_method)(trial % 3),
                                       1 + trial % 5, trial % 11 ? 0 : DBL_MIN};
        size_t count = 1 + trial % 97, from = 0;
        double values[LENGTH], level = 0;
        tare_changes *changes;
        for (size_t i = 0; i < count; i++) {
            if (tare_random_uniform(&random) < 1 / (double)(1 + trial % 13))
                level = round(pow(tare_random_normal(&random), (double)(1 + trial % 7)));
            values[i] = level;
        }

        assert_ok(tare_find_changes(&changes, values, count, &options));
        for (size_t i = 0; i < changes->count; from = changes->items[i++]->index) {
            assert_in_range(changes->items[i]->index, from + options.min_size,
                            count - options.min_size);
            assert_true(isfinite(changes->items[i]->shift));
        }
        tare_changes_free(changes);
    }
}

TEST(long_levels_and_a_large_min_size_work)
{
    static double values[4000];
    tare_change_options options = {sizeof options, TARE_CHANGES_PELT, 400, 0};
    tare_changes *changes;
    fill_noise(values, COUNT(values), 7);
    add(values, 2345, COUNT(values), 8);

    assert_int_equal(only_change(values, COUNT(values)), 2345);
    assert_ok(tare_find_changes(&changes, values, COUNT(values), &options));
    assert_int_equal(changes->count, 1);
    assert_int_equal(changes->items[0]->index, 2345);
    tare_changes_free(changes);
}

TEST(bad_input_is_refused)
{
    static const struct {
        tare_change_options options;
        const char *complaint;
    } cases[] = {
        {{sizeof(tare_change_options), (tare_change_method)3, 0, 0}, "not a change-point method"},
        {{sizeof(tare_change_options), TARE_CHANGES_PELT, 1001, 0}, "limit is 1000"},
        {{sizeof(tare_change_options), TARE_CHANGES_PELT, 0, -1}, "penalty"},
        {TARE_CHANGE_OPTIONS_INIT, "index 1 is NaN"}};
    tare_changes *changes;

    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_fails(tare_find_changes(&changes, (double[]){1, NAN}, 2, &cases[i].options),
                     TARE_ERR_ARGUMENT, cases[i].complaint);
        assert_null(changes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_finds_an_exact_step_wherever_it_is),
        cmocka_unit_test(constant_short_and_straight_series_have_no_change),
        cmocka_unit_test(a_dip_of_one_value_is_an_outlier_and_the_steps_after_it_are_changes),
        cmocka_unit_test(the_third_value_at_a_new_level_makes_it_a_change),
        cmocka_unit_test(units_and_offsets_do_not_matter),
        cmocka_unit_test(a_small_exact_step_is_found_beside_a_huge_one),
        cmocka_unit_test(a_step_spread_over_a_few_values_is_one_change),
        cmocka_unit_test(the_start_of_a_climb_is_a_bend),
        cmocka_unit_test(smooth_growth_is_no_step),
        cmocka_unit_test(ragged_teeth_are_no_change_until_they_move_as_a_whole),
        cmocka_unit_test(regressions_and_their_fixes_are_no_saw_tooth),

        cmocka_unit_test(a_plain_pattern_is_no_change_but_a_large_step_on_top_of_it_is),
        cmocka_unit_test(with_a_penalty_pelt_finds_the_least_cost),
        cmocka_unit_test(any_series_gives_finite_changes_at_least_min_size_apart),
        cmocka_unit_test(long_levels_and_a_large_min_size_work),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
