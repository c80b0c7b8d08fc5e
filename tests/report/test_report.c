#include "support.h"

static tare_comparison finding(tare_verdict verdict, double ratio, double lower, double upper)
{
    tare_comparison comparison = TARE_COMPARISON_INIT;

    comparison.name = "new";
    comparison.baseline = "old";
    comparison.scenario = "s";
    comparison.metric = "time";
    comparison.verdict = verdict;
    comparison.ratio = comparison.mean_ratio = ratio;
    comparison.lower = comparison.mean_lower = lower;
    comparison.upper = comparison.mean_upper = upper;
    comparison.confidence = 0.95;
    comparison.margin = 0.01;
    comparison.pairs = 300;
    return comparison;
}

static void assert_says(tare_comparison comparison, const char *expected)
{
    tare_run *run = new_run();
    char *text;

    assert_ok(tare_run_add_comparison(run, &comparison));
    assert_ok(tare_report_verdict(&text, run, 0));
    assert_string_equal(text, expected);
    tare_free(text);
    tare_run_free(run);
}

TEST(differences_read_as_percentages_or_factors)
{
    assert_says(finding(TARE_VERDICT_WORSE, 1.032, 1.029, 1.035),
                "`new` is 3.2% slower than `old` (95% interval 2.9% to 3.5%; 300 pairs).");
    assert_says(finding(TARE_VERDICT_BETTER, 0.9, 0.88, 0.91),
                "`new` is 10.0% faster than `old` (95% interval 9.0% to 12.0%; 300 pairs).");
    assert_says(finding(TARE_VERDICT_BETTER, 0.25, 0.2, 0.3125),
                "`new` is 4.00× faster than `old` (95% interval 3.20× to 5.00×; 300 pairs).");
}

TEST(same_says_what_it_does_not_rule_out)
{
    assert_says(finding(TARE_VERDICT_SAME, 1.001, 0.996, 1.006),
                "`new` has the same time as `old` to within 1% (95% interval 0.4% faster to 0.6% "
                "slower; 300 pairs). Slow calls that strike fewer than 1 sample in 100 are not "
                "ruled out.");
}

TEST(so_does_a_gate_that_passed_without_a_verdict)
{
    tare_comparison passed = finding(TARE_VERDICT_INCONCLUSIVE, 1.001, 0.996, 1.006);

    passed.pairs = 30;
    passed.gate = TARE_GATE_PASSED;
    assert_says(passed, "`new` measured 0.1% slower than `old` (95% interval 0.4% faster to 0.6% "
                        "slower; 30 pairs). Slow calls that strike fewer than 1 sample in 10 are "
                        "not ruled out.");
}

TEST(a_mean_that_disagrees_is_spelled_out)
{
    tare_comparison split = finding(TARE_VERDICT_WORSE, 0.98, 0.97, 0.99);

    split.basis = TARE_BASIS_MEAN;
    split.mean_ratio = 1.08;
    split.mean_lower = 1.05;
    split.mean_upper = 1.11;
    assert_says(split,
                "`new` is 8.0% slower than `old` on average (approximate 95% interval 5.0% to "
                "11.0%; 300 pairs). Occasional slow calls make the difference: a typical one "
                "is 2.0% faster.");
}

TEST(too_few_pairs_give_a_hint_and_no_claim)
{
    tare_comparison early = finding(TARE_VERDICT_INCONCLUSIVE, 1.2, NAN, NAN);

    early.pairs = 1;
    assert_says(early, "`new` measured 20.0% slower than `old` in total (1 pair). A verdict takes "
                       "at least 8 pairs. Allow more time.");
}

TEST(inconclusive_says_how_much_longer_it_would_take)
{
    tare_comparison open = finding(TARE_VERDICT_INCONCLUSIVE, 1.051, 0.951, 1.161);

    open.pairs = 30;
    open.pair_time_s = 0.5;
    assert_says(open,
                "`new` measured 5.1% slower than `old` (95% interval 4.9% faster to 16.1% "
                "slower; 30 pairs). That shows neither a difference nor a match within 1%. "
                "Allow more time: about 42 s more if the difference is as measured, and 20 min "
                "if there is none.");
}

TEST(the_report_shows_every_part_of_a_run)
{
    const char *parts[] = {"commit 0123456789ab on main",          "rank 1 of 4",
                           "decode (loader) [codec=jpeg]",         "10.25 ms ± 2.4%",
                           "unavailable: no NVIDIA driver",        "failed: out of memory",
                           "warning: The machine was busy.",       "█",
                           "gate failed: the slowdown is above 2%"};
    tare_report_options options = {.size = sizeof options, .environment = true};
    tare_run *run;
    char *text;

    assert_ok(tare_run_load(&run, FIXTURES "/run-v1.json"));
    assert_ok(tare_report_text(&text, run, &options));
    for (size_t i = 0; i < COUNT(parts); i++)
        assert_contains(text, parts[i]);
    assert_null(strchr(text, '\033'));
    tare_free(text);
    tare_run_free(run);
}

TEST(names_cannot_drive_the_terminal)
{
    const char *name = "a\033[2J\r\n\xc2\x9b\xff";
    tare_run *run = new_run();
    tare_point *point;
    char *text;

    assert_ok(tare_run_add_point(&point, run, name, "command"));
    assert_ok(tare_point_set_samples(point, name, (double[]){1, 2}, 2));
    assert_ok(tare_point_add_warning(point, name));
    assert_ok(tare_report_text(&text, run, NULL));
    assert_contains(text, "a\\x1b[2J\\x0d\\n\\u009b\\xff\n");
    assert_null(strpbrk(text, "\033\r\x9b\xff"));
    tare_free(text);
    tare_run_free(run);
}

TEST(a_change_that_its_means_seem_to_contradict_is_explained)
{
    tare_comparison row = finding(TARE_VERDICT_SAME, 0.999, 0.996, 1.002);
    tare_run *run = new_run();
    char *text;

    row.baseline_value = 1;
    row.value = 1.08;
    row.gate = TARE_GATE_PASSED;
    assert_ok(tare_run_add_comparison(run, &row));
    assert_ok(tare_report_junit(&text, run));
    assert_contains(text, "the change is judged pair by pair, and the means differ by +8.0%");
    tare_free(text);
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differences_read_as_percentages_or_factors),
        cmocka_unit_test(same_says_what_it_does_not_rule_out),
        cmocka_unit_test(so_does_a_gate_that_passed_without_a_verdict),
        cmocka_unit_test(a_mean_that_disagrees_is_spelled_out),
        cmocka_unit_test(too_few_pairs_give_a_hint_and_no_claim),
        cmocka_unit_test(inconclusive_says_how_much_longer_it_would_take),
        cmocka_unit_test(the_report_shows_every_part_of_a_run),
        cmocka_unit_test(names_cannot_drive_the_terminal),
        cmocka_unit_test(a_change_that_its_means_seem_to_contradict_is_explained),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
