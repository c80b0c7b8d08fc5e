#include "core/base/random.h"
#include "ranked.h"

static const tare_rank_entry *entry_of(const tare_standings *standings, size_t ranking,
                                       size_t index)
{
    const tare_rank_entry *entry =
        tare_ranking_entry_at(tare_standings_ranking_at(standings, ranking), index);

    assert_non_null(entry);
    return entry;
}

static tare_status rank_two(tare_standings **out, const tare_run *a, const tare_run *b)
{
    tare_rank_options options = {.size = sizeof options, .labels = (const char *[]){"a", "b"}};

    return tare_rank(out, (const tare_run *[]){a, b}, 2, &options);
}

static void assert_shows(const tare_standings *standings, const char *part)
{
    char *text;

    assert_ok(tare_report_standings(&text, standings, NULL));
    assert_contains(text, part);
    tare_free(text);
}

TEST(each_benchmark_has_its_own_ranking)
{
    tare_run *run = timed_in("s");
    timed(run, "small", "x", 1, NAN);
    timed(run, "large", "y", 10, NAN);
    timed(run, "large", "x", 80, NAN);
    timed(run, "small", "y", 2, NAN);
    timed(run, "extra", "y", 1000, NAN);

    tare_standings *standings = rank_one(run, NULL);
    assert_string_equal(entry_of(standings, 0, 0)->label, "x");
    assert_string_equal(entry_of(standings, 1, 0)->label, "y");
    assert_near(entry_of(standings, 1, 1)->ratio, 8, 0);

    const tare_ranking *mean = tare_standings_mean_at(standings, 0);
    assert_int_equal(mean->benchmark_count, 2);
    assert_string_equal(tare_ranking_entry_at(mean, 0)->label, "y");
    assert_near(tare_ranking_entry_at(mean, 0)->value, sqrt(20), 1e-12);
    assert_contains(tare_standings_warning_at(standings, 0), "leave out 1 of 3");
    tare_standings_free(standings);
    tare_run_free(run);
}

TEST(less_alike_points_are_matched_only_when_no_others_are)
{
    tare_run *run = timed_in("s");
    timed(run, "x_train", "x", 2, NAN);
    timed(run, "y_train", "y", 1, NAN);

    tare_standings *standings = rank_one(run, NULL);
    assert_string_equal(entry_of(standings, 0, 1)->label, "x");
    assert_contains(tare_standings_warning_at(standings, 0), "matched by scenario");
    tare_standings_free(standings);

    timed(run, "y_test", "y", 1, NAN);
    standings = rank_one(run, NULL);
    assert_null(tare_ranking_entry_at(tare_standings_ranking_at(standings, 0), 1));
    assert_contains(tare_standings_warning_at(standings, 0), "share a benchmark");
    assert_null(tare_standings_score(standings));
    tare_standings_free(standings);
    tare_run_free(run);
}

TEST(gaps_are_ties_clear_or_unknown)
{
    tare_run *run = timed_in("s");
    timed(run, "best", NULL, 10, 0.1);
    timed(run, "equal", NULL, 10, 0.1);
    timed(run, "near", NULL, 10.2, NAN);
    timed(run, "far", NULL, 12, 0.1);
    timed(run, "beside far", NULL, 12.1, 0.1);
    timed(run, "bare", NULL, 20, NAN);

    tare_standings *standings = rank_one(run, NULL);
    static const size_t ranks[] = {1, 1, 3, 4, 5, 6};
    static const tare_gap to_best[] = {TARE_GAP_TIE,   TARE_GAP_TIE,   TARE_GAP_TIE,
                                       TARE_GAP_CLEAR, TARE_GAP_CLEAR, TARE_GAP_UNKNOWN};
    for (size_t i = 0; i < COUNT(ranks); i++) {
        assert_int_equal(entry_of(standings, 0, i)->rank, ranks[i]);
        assert_int_equal(entry_of(standings, 0, i)->to_best, to_best[i]);
    }
    assert_int_equal(entry_of(standings, 0, 4)->to_previous, TARE_GAP_TIE);
    assert_int_equal(tare_standings_ranking_at(standings, 0)->lead, TARE_GAP_TIE);
    assert_shows(standings, "tied with the one above\n");
    assert_shows(standings, "2.00×  noise unknown\n");
    tare_standings_free(standings);
    tare_run_free(run);
}

/* In how many of 400 rankings of ten contenders some gap to the best is called clear. */
static int count_clear(double last_mean)
{
    tare_random random = {11};
    int clear = 0;

    for (int trial = 0; trial < 400; trial++) {
        tare_run *run = timed_in("s");
        for (char name[] = "0"; *name <= '9'; ++*name) {
            double samples[8];
            for (size_t i = 0; i < COUNT(samples); i++)
                samples[i] = (*name == '9' ? last_mean : 100) + tare_random_normal(&random);
            assert_ok(tare_point_set_samples(timed(run, name, NULL, 1, NAN), "time", samples, 8));
        }

        tare_standings *standings = rank_one(run, NULL);
        bool any = false;
        for (size_t i = 0; i < 10; i++)
            any |= entry_of(standings, 0, i)->to_best == TARE_GAP_CLEAR;
        clear += any;
        tare_standings_free(standings);
        tare_run_free(run);
    }
    return clear;
}

TEST(equal_contenders_are_seldom_told_apart)
{
    assert_in_range(count_clear(100), 0, 20);
    assert_in_range(count_clear(103), 390, 400);
}

TEST(noise_comes_from_bounds_and_from_blocks)
{
    static const double samples[] = {9, 9, 9, 9, 11, 11, 11, 11};
    static const uint32_t blocks[] = {0, 0, 0, 0, 1, 1, 1, 1};
    tare_metric bounded = {sizeof bounded, "time", 5, 4.02, 5.98, NAN, NAN, 0, NULL, NULL, 0};
    tare_metric blocked = {sizeof blocked, "time", 10, NAN, NAN, NAN, NAN, 8, samples, blocks, 8};
    tare_run *run = timed_in("s");
    assert_ok(tare_point_set_metric(timed(run, "bounded", NULL, 1, NAN), &bounded));
    assert_ok(tare_point_set_metric(timed(run, "blocked", NULL, 1, NAN), &blocked));

    tare_standings *standings = rank_one(run, NULL);
    assert_near(entry_of(standings, 0, 0)->standard_error, 0.5, 1e-3);
    assert_near(entry_of(standings, 0, 1)->standard_error, 1, 1e-12);
    tare_standings_free(standings);
    tare_run_free(run);
}

TEST(what_failed_or_is_missing_is_listed_without_a_rank)
{
    tare_point_info failure = {sizeof failure, "crashes", "s", TARE_OUTCOME_FAILED, "signal 11"};
    tare_run *a = timed_in("s"), *b = timed_in("s");
    tare_standings *standings;
    assert_ok(tare_point_set_info(timed(a, "crashes", NULL, 0, NAN), &failure));
    timed(a, "empty", NULL, NAN, NAN);
    timed(a, "fine", NULL, 1, NAN);
    timed(b, "crashes", NULL, 5, NAN);
    timed(b, "empty", NULL, 5, NAN);
    timed(b, "fine", NULL, 5, NAN);
    timed(b, "new", NULL, 5, NAN);

    assert_ok(rank_two(&standings, a, b));
    assert_string_equal(entry_of(standings, 0, 1)->reason, "failed: signal 11");
    assert_contains(entry_of(standings, 1, 1)->reason, "unavailable");
    assert_string_equal(entry_of(standings, 3, 1)->reason, "missing");
    assert_int_equal(entry_of(standings, 0, 1)->rank, 0);
    assert_true(isnan(entry_of(standings, 0, 1)->value));
    assert_string_equal(tare_ranking_entry_at(tare_standings_score(standings), 1)->reason,
                        "incomplete: has 1 of the 3 values");
    tare_standings_free(standings);
    tare_run_free(a);
    tare_run_free(b);
}

TEST(a_column_has_one_unit)
{
    tare_run *a = timed_in("ms"), *b = timed_in("us");
    tare_standings *standings;
    timed(a, "f", NULL, 1, NAN);
    timed(b, "f", NULL, 2, 0.5);

    assert_ok(rank_two(&standings, a, b));
    assert_string_equal(entry_of(standings, 0, 0)->label, "b");
    assert_near(entry_of(standings, 0, 0)->standard_error, 0.0005, 1e-15);
    assert_near(entry_of(standings, 0, 1)->ratio, 500, 1e-9);
    assert_shows(standings, "1.000000 ms");
    assert_shows(standings, "0.002000 ms");
    tare_standings_free(standings);

    define(b, "time", "B", TARE_DIRECTION_LOWER);
    assert_fails(rank_two(&standings, a, b), TARE_ERR_ARGUMENT, "in ms in a and in B in b");
    define(b, "time", "s", TARE_DIRECTION_HIGHER);
    assert_fails(rank_two(&standings, a, b), TARE_ERR_ARGUMENT, "disagree");
    tare_run_free(a);
    tare_run_free(b);
}

TEST(bad_criteria_are_refused)
{
    static const struct {
        tare_criterion criterion;
        const char *complaint;
    } cases[] = {{TARE_CRITERION_INIT("latency"), "lower or higher is better for 'latency'"},
                 {TARE_CRITERION_INIT("tiem"), "they have time, latency"},
                 {{sizeof(tare_criterion), "time", 0, -1}, "not negative"},
                 {{sizeof(tare_criterion), "time", 0, NAN}, "must be finite"},
                 {{sizeof(tare_criterion), "time", 0, 0}, "add up to 0"}};
    tare_run *run = timed_in("s");
    tare_standings *standings;
    put(timed(run, "f", NULL, 1, NAN), "latency", 1, NAN);

    for (size_t i = 0; i < COUNT(cases); i++) {
        tare_rank_options options = {
            .size = sizeof options, .criteria = &cases[i].criterion, .criterion_count = 1};
        assert_fails(tare_rank(&standings, (const tare_run *[]){run}, 1, &options),
                     TARE_ERR_ARGUMENT, cases[i].complaint);
        assert_null(standings);
    }
    tare_run_free(run);
}

/* A lead of 2% with errors of 1% is lost in one benchmark, and clear over sixteen. */
TEST(evidence_adds_up_over_benchmarks_but_not_over_metrics)
{
    tare_rank_options options = {.size = sizeof options, .all_metrics = true};
    tare_run *many = timed_in("s"), *one = timed_in("s");
    tare_point *x = timed(one, "f", "x", 100, 1), *y = timed(one, "f", "y", 102, 1);
    for (char name[] = "a"; *name < 'a' + 16; ++*name) {
        timed(many, name, "x", 100, 1);
        timed(many, name, "y", 102, 1);
        define(one, name, "s", TARE_DIRECTION_LOWER);
        put(x, name, 100, 1);
        put(y, name, 102, 1);
    }

    tare_standings *spread = rank_one(many, &options), *repeated = rank_one(one, &options);
    assert_int_equal(tare_standings_ranking_at(spread, 0)->lead, TARE_GAP_TIE);
    assert_int_equal(tare_standings_score(spread)->lead, TARE_GAP_CLEAR);
    assert_near(tare_ranking_entry_at(tare_standings_mean_at(spread, 0), 0)->standard_error, 0.25,
                1e-12);
    assert_int_equal(tare_standings_score(repeated)->lead, TARE_GAP_TIE);
    tare_standings_free(spread);
    tare_standings_free(repeated);
    tare_run_free(many);
    tare_run_free(one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_benchmark_has_its_own_ranking),
        cmocka_unit_test(less_alike_points_are_matched_only_when_no_others_are),
        cmocka_unit_test(gaps_are_ties_clear_or_unknown),
        cmocka_unit_test(equal_contenders_are_seldom_told_apart),
        cmocka_unit_test(noise_comes_from_bounds_and_from_blocks),
        cmocka_unit_test(what_failed_or_is_missing_is_listed_without_a_rank),
        cmocka_unit_test(a_column_has_one_unit),
        cmocka_unit_test(bad_criteria_are_refused),
        cmocka_unit_test(evidence_adds_up_over_benchmarks_but_not_over_metrics),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
