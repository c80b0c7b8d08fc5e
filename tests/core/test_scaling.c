#include <stdio.h>

#include "core/base/random.h"
#include "ranked.h"

static const double sizes[] = {1, 2, 4, 8, 16, 32, 64, 128};

static tare_scaling_law fit(const double *values, size_t count)
{
    tare_scaling_law law;

    assert_ok(tare_fit_scaling(&law, sizes, values, count));
    return law;
}

TEST(exact_laws_get_their_names)
{
    static const struct {
        double exponent;
        const char *name;
    } cases[] = {{0, "O(1)"},     {0.5, "O(sqrt(n))"}, {1.1, "O(n)"},     {1.5, "O(n^1.5)"},
                 {1.9, "O(n^2)"}, {3, "O(n^3)"},       {-1, "O(n^-1.0)"}, {2.5, "O(n^2.5)"}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        double values[COUNT(sizes)];
        for (size_t k = 0; k < COUNT(sizes); k++)
            values[k] = 3 * pow(sizes[k], cases[i].exponent);

        tare_scaling_law law = fit(values, COUNT(sizes));
        assert_near(law.exponent, cases[i].exponent, 1e-12);
        assert_near(law.coefficient, 3, 1e-12);
        assert_near(law.r_squared, 1, 1e-12);
        assert_string_equal(law.complexity, cases[i].name);
    }
}

TEST(a_poor_fit_gets_no_label)
{
    assert_string_equal(fit((double[]){1, 9, 3}, 3).complexity, "unknown");
    assert_string_equal(fit((double[]){1, 1, 1, 1, 50, 50, 50, 50}, 8).complexity, "unknown");
    assert_string_equal(fit((double[]){1, 3, 3, 1, 1, 3, 3, 1}, 8).complexity, "unknown");
    assert_string_equal(fit((double[]){5, 5.1, 4.9, 5.05, 4.95}, 5).complexity, "O(1)");
}

TEST(the_interval_covers_the_exponent)
{
    tare_random random = {3};
    int covered = 0;

    for (int trial = 0; trial < 2000; trial++) {
        double values[5];
        for (size_t k = 0; k < COUNT(values); k++)
            values[k] = pow(sizes[k], 1.3) * exp(0.2 * tare_random_normal(&random));

        tare_scaling_law law = fit(values, COUNT(values));
        covered += law.lower <= 1.3 && 1.3 <= law.upper;
    }
    assert_in_range(covered, 1870, 1930);
}

TEST(dropped_pairs_are_counted_and_three_sizes_required)
{
    tare_scaling_law law = fit((double[]){1, 0, 4, NAN, 16, -1, INFINITY}, 7);

    assert_int_equal(law.used, 3);
    assert_int_equal(law.dropped, 4);
    assert_fails(tare_fit_scaling(&law, (double[]){1, 2, 1, 2}, sizes, 4), TARE_ERR_ARGUMENT,
                 "three distinct sizes and has 2");
    assert_fails(tare_fit_scaling(&law, NULL, NULL, 0), TARE_ERR_ARGUMENT, "has 0");
}

TEST(sizes_are_found_in_names_along_each_axis)
{
    tare_rank_options options = {.size = sizeof options, .scaling = true};
    tare_run *run = timed_in("s");
    char name[32];

    for (int rows = 2; rows <= 16; rows *= 2) {
        for (int columns = 1; columns <= 9; columns *= 3) {
            snprintf(name, sizeof name, "f32/%dx%d", rows, columns);
            timed(run, name, NULL,
                  rows == 4 && columns == 1 ? NAN : (double)(rows * rows * columns), NAN);
        }
    }

    tare_standings *standings = rank_one(run, &options);
    const tare_curve *down = tare_standings_curve_at(standings, 0);
    const tare_curve *across = tare_standings_curve_at(standings, 1);
    assert_string_equal(down->benchmark->name, "f32/{n}x1");
    assert_string_equal(down->law.complexity, "O(n^2)");
    assert_int_equal(down->law.dropped, 1);
    assert_near(down->greatest_size, 16, 0);
    assert_string_equal(across->benchmark->name, "f32/2x{n}");
    assert_string_equal(across->law.complexity, "O(n)");
    assert_non_null(tare_standings_curve_at(standings, 5));
    assert_null(tare_standings_curve_at(standings, 6));
    tare_standings_free(standings);
    tare_run_free(run);
}

TEST(a_size_in_a_tag_may_be_in_the_name_too)
{
    static const char *const names[] = {"sleep 0.5", "sleep 3^0", "sleep 2"};
    tare_rank_options options = {.size = sizeof options, .scaling = true, .size_tag = "t"};
    tare_run *run = timed_in("s");

    for (size_t i = 0; i < COUNT(names); i++) {
        tare_point *point = timed(run, names[i], NULL, sizes[i], NAN);
        assert_ok(tare_map_set(tare_point_tags(point), "t", names[i] + strlen("sleep ")));
    }

    tare_standings *standings = rank_one(run, &options);
    assert_string_equal(tare_standings_curve_at(standings, 0)->benchmark->name, "sleep {n}");
    assert_near(tare_standings_curve_at(standings, 0)->law.coefficient, 2, 1e-12);
    tare_standings_free(standings);
    options.size_tag = "n";
    assert_fails(tare_rank(&standings, (const tare_run *[]){run}, 1, &options), TARE_ERR_ARGUMENT,
                 "the tag n");
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_laws_get_their_names),
        cmocka_unit_test(a_poor_fit_gets_no_label),
        cmocka_unit_test(the_interval_covers_the_exponent),
        cmocka_unit_test(dropped_pairs_are_counted_and_three_sizes_required),
        cmocka_unit_test(sizes_are_found_in_names_along_each_axis),
        cmocka_unit_test(a_size_in_a_tag_may_be_in_the_name_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
