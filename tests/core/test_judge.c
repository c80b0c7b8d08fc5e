#include "core/base/random.h"
#include "core/stats/judge.h"
#include "core/stats/sample.h"
#include "support.h"

/* The candidate takes `ratio` of the baseline, and on `slow_share` of calls twice the baseline. */
typedef struct scenario {
    double ratio, slow_share, noise;
} scenario;

static void add_pair(tare_judge *judge, tare_random *random, scenario truth)
{
    double ratio = tare_random_uniform(random) < truth.slow_share ? 2 : truth.ratio;

    assert_ok(tare_judge_add(judge, exp(truth.noise * tare_random_normal(random)),
                             ratio * exp(truth.noise * tare_random_normal(random))));
}

static tare_comparison judge_pairs(scenario truth, size_t pairs)
{
    tare_random random = {1};
    tare_judge *judge;

    assert_ok(tare_judge_new(&judge, NULL));
    for (size_t i = 0; i < pairs; i++)
        add_pair(judge, &random, truth);
    tare_comparison finding = *tare_judge_finding(judge);
    tare_judge_free(judge);
    return finding;
}

TEST(a_clear_difference_takes_eight_pairs)
{
    assert_int_equal(judge_pairs((scenario){1.5, 0, 0.01}, 7).verdict, TARE_VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_pairs((scenario){1.5, 0, 0.01}, 8).verdict, TARE_VERDICT_WORSE);
    assert_int_equal(judge_pairs((scenario){0.5, 0, 0.01}, 8).verdict, TARE_VERDICT_BETTER);
}

TEST(the_p_value_agrees_with_the_interval)
{
    for (size_t pairs = 8; pairs < 200; pairs++) {
        tare_comparison finding = judge_pairs((scenario){1.02, 0, 0.03}, pairs);
        assert_int_equal(finding.p_value <= 0.05, finding.lower >= 1);
    }
    assert_true(judge_pairs((scenario){1.02, 0, 0.03}, 200).p_value < 0.001);
}

TEST(sameness_takes_forty_pairs)
{
    assert_int_equal(judge_pairs((scenario){1, 0, 0}, 39).verdict, TARE_VERDICT_INCONCLUSIVE);
    assert_int_equal(judge_pairs((scenario){1, 0, 0}, 40).verdict, TARE_VERDICT_SAME);
}

TEST(few_pairs_still_give_an_honest_estimate)
{
    tare_comparison none = judge_pairs((scenario){1.5, 0, 0.01}, 0);
    tare_comparison three = judge_pairs((scenario){1.5, 0, 0.01}, 3);

    assert_true(isnan(none.ratio) && isnan(none.mean_ratio));
    assert_true(isnan(three.lower) && three.mean_lower > 1.3 && three.mean_upper > 1.5);
}

TEST(the_mean_overrules_a_typical_call_that_is_faster)
{
    tare_comparison early = judge_pairs((scenario){0.98, 0.1, 0.002}, 60);
    tare_comparison late = judge_pairs((scenario){0.98, 0.1, 0.002}, 1000);

    assert_true(early.upper < 0.99 && early.verdict == TARE_VERDICT_INCONCLUSIVE);
    assert_true(late.verdict == TARE_VERDICT_WORSE && late.basis == TARE_BASIS_MEAN);
    assert_near(late.ratio, 0.98, 0.002);
    assert_true(late.mean_lower < 1.082 && late.mean_upper > 1.082);
}

TEST(the_interval_holds_at_every_look)
{
    const int trials = 300;
    tare_random random = {2};
    int missed = 0;

    for (int trial = 0; trial < trials; trial++) {
        tare_judge *judge;
        bool held = true;
        assert_ok(tare_judge_new(&judge, NULL));
        for (int pair = 1; pair <= 150; pair++) {
            add_pair(judge, &random, (scenario){1.03, 0, pair / 30 % 2 ? 0.3 : 0.01});
            const tare_comparison *finding = pair % 5 ? NULL : tare_judge_finding(judge);
            held &= !finding || !(finding->lower > 1.03 || finding->upper < 1.03);
        }
        missed += !held;
        tare_judge_free(judge);
    }
    assert_in_range(missed, 1, trials / 20);
}

TEST(the_interval_keeps_narrowing)
{
    tare_comparison some = judge_pairs((scenario){1.03, 0, 0.05}, 200);
    tare_comparison many = judge_pairs((scenario){1.03, 0, 0.05}, 20000);

    assert_true(many.upper - many.lower < (some.upper - some.lower) / 7);
    assert_true(many.lower < 1.03 && many.upper > 1.03);
}

static tare_gate gate_for(scenario truth, size_t pairs)
{
    tare_comparison finding = judge_pairs(truth, pairs);

    tare_apply_policy(&finding, &(tare_policy){.gate = true, .threshold = 0.02}, pairs);
    return finding.gate;
}

TEST(the_gate_passes_only_what_is_shown_to_be_within_it)
{
    assert_int_equal(gate_for((scenario){1.05, 0, 0.01}, 100), TARE_GATE_FAILED);
    assert_int_equal(gate_for((scenario){0.98, 0.1, 0.002}, 1000), TARE_GATE_FAILED);
    assert_int_equal(gate_for((scenario){1.01, 0, 0.002}, 100), TARE_GATE_PASSED);
    assert_int_equal(gate_for((scenario){1.021, 0, 0.01}, 100), TARE_GATE_UNDECIDED);
    assert_int_equal(gate_for((scenario){1, 0, 0.3}, 20), TARE_GATE_UNDECIDED);
    assert_int_equal(gate_for((scenario){1, 0, 0}, 0), TARE_GATE_UNDECIDED);
}

TEST(the_pairs_needed_are_foreseen_to_within_a_factor_of_two)
{
    const scenario truth = {1.02, 0, 0.08};
    const size_t looks[] = {12, 30};

    for (size_t look = 0; look < COUNT(looks); look++) {
        double errors[41];
        for (size_t trial = 0; trial < COUNT(errors); trial++) {
            tare_random random = {trial + 1};
            tare_judge *judge;
            double foreseen = NAN, pairs = 0;
            assert_ok(tare_judge_new(&judge, NULL));
            while (isnan(foreseen) || tare_judge_finding(judge)->verdict != TARE_VERDICT_WORSE) {
                assert_ok(tare_judge_add(
                    judge, 1, truth.ratio * exp(truth.noise * tare_random_normal(&random))));
                if (++pairs == (double)looks[look])
                    foreseen = tare_pairs_needed(tare_judge_finding(judge), TARE_POLICY_ANY_CHANGE,
                                                 truth.ratio);
            }
            errors[trial] = log(foreseen / pairs);
            tare_judge_free(judge);
        }
        assert_near(tare_select_quantile(errors, COUNT(errors), 0.5), 0, log(2));
    }
}

TEST(times_must_be_positive)
{
    tare_judge *judge;

    assert_ok(tare_judge_new(&judge, NULL));
    assert_fails(tare_judge_add(judge, 1, 0), TARE_ERR_ARGUMENT, "not positive");
    assert_fails(tare_judge_add(judge, NAN, 1), TARE_ERR_ARGUMENT, "not positive");
    assert_int_equal(tare_judge_finding(judge)->pairs, 0);
    tare_judge_free(judge);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_difference_takes_eight_pairs),
        cmocka_unit_test(the_p_value_agrees_with_the_interval),
        cmocka_unit_test(sameness_takes_forty_pairs),
        cmocka_unit_test(few_pairs_still_give_an_honest_estimate),
        cmocka_unit_test(the_mean_overrules_a_typical_call_that_is_faster),
        cmocka_unit_test(the_interval_holds_at_every_look),
        cmocka_unit_test(the_interval_keeps_narrowing),
        cmocka_unit_test(the_gate_passes_only_what_is_shown_to_be_within_it),
        cmocka_unit_test(the_pairs_needed_are_foreseen_to_within_a_factor_of_two),
        cmocka_unit_test(times_must_be_positive),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
