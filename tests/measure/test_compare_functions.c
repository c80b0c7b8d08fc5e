#include "scripted.h"

static const tare_comparison *compare(script *play, actor *actors, size_t count)
{
    tare_function functions[8];

    for (size_t i = 0; i < count; i++) {
        actors[i].play = play;
        functions[i] = (tare_function)TARE_FUNCTION_INIT("f", act, &actors[i]);
    }
    assert_ok(tare_compare_functions(play->run, functions, count, &play->options));
    return tare_run_comparison_at(play->run, 0);
}

static bool is_difference(const tare_comparison *finding)
{
    return finding->verdict == TARE_VERDICT_WORSE || finding->verdict == TARE_VERDICT_BETTER;
}

TEST(a_slowdown_is_reported_with_a_useful_interval)
{
    script play;
    begin_script(&play, 1);

    const tare_comparison *finding = compare(
        &play, (actor[]){{.cost_ns = 1e5, .vary = jitter}, {.cost_ns = 1.03e5, .vary = jitter}}, 2);
    assert_int_equal(finding->verdict, TARE_VERDICT_WORSE);
    assert_true(finding->lower < 1.03 && finding->upper > 1.03);
    assert_true(finding->upper - finding->lower < 0.02);
    assert_string_equal(finding->name, "f #2");
    assert_string_equal(finding->baseline, "f");
    assert_true(play.now_ns < 200000000);
    end_script(&play);
}

/* The machine slows by 20% over a thousand calls, and every other call pays 5% for going first. */
static double drift_and_order(actor *self)
{
    size_t turn = self->play->calls;

    return jitter(self) * (1 + 0.2 * (double)(turn % 1000) / 1000) * (turn % 2 ? 1 : 1.05);
}

TEST(drift_and_order_are_not_taken_for_a_difference)
{
    int alarms = 0;

    for (uint64_t seed = 0; seed < 60; seed++) {
        script play;
        actor twin = {.cost_ns = 1e6, .vary = drift_and_order};
        begin_script(&play, seed);
        alarms += is_difference(compare(&play, (actor[]){twin, twin}, 2));
        end_script(&play);
    }
    assert_in_range(alarms, 0, 1);
}

static double every_tenth_twice_as_slow(actor *self)
{
    return tare_random_uniform(&self->play->random) < 0.1 ? 2 : 0.98;
}

static double every_hundredth_ten_times_as_slow(actor *self)
{
    return tare_random_uniform(&self->play->random) < 0.01 ? 10 : 1;
}

TEST(occasional_slow_calls_are_never_passed_over)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        script play;
        actor candidate = {.cost_ns = 1e5,
                           .vary = seed % 2 ? every_tenth_twice_as_slow
                                            : every_hundredth_ten_times_as_slow};
        begin_script(&play, seed);
        const tare_comparison *finding = compare(&play, (actor[]){{.cost_ns = 1e5}, candidate}, 2);
        assert_int_equal(finding->verdict, TARE_VERDICT_WORSE);
        assert_int_equal(finding->basis, TARE_BASIS_MEAN);
        end_script(&play);
    }
}

TEST(slow_calls_are_waited_for_even_when_pairs_are_dear)
{
    int praised = 0;

    for (uint64_t seed = 0; seed < 200; seed++) {
        script play;
        actor pair[] = {{.cost_ns = 2e8}, {.cost_ns = 2e8, .vary = every_tenth_twice_as_slow}};
        begin_script(&play, seed);
        praised += compare(&play, pair, 2)->verdict == TARE_VERDICT_BETTER;
        end_script(&play);
    }
    assert_in_range(praised, 0, 10);
}

TEST(the_default_budget_stretches_for_slow_work_and_a_given_one_does_not)
{
    actor pair[] = {{.cost_ns = 30e9, .vary = jitter}, {.cost_ns = 45e9, .vary = jitter}};
    script play;

    begin_script(&play, 1);
    const tare_comparison *finding = compare(&play, pair, 2);
    assert_int_equal(finding->verdict, TARE_VERDICT_WORSE);
    assert_in_range(finding->pairs, 8, 16);
    end_script(&play);

    begin_script(&play, 1);
    play.options.max_time_s = 400;
    finding = compare(&play, pair, 2);
    assert_int_equal(finding->verdict, TARE_VERDICT_INCONCLUSIVE);
    assert_true((double)play.now_ns < 410e9 && finding->mean_upper > 1.5);
    end_script(&play);
}

TEST(settled_candidates_leave_the_time_to_the_rest)
{
    actor actors[] = {{.cost_ns = 1e5, .vary = jitter},
                      {.cost_ns = 3e5, .vary = jitter},
                      {.cost_ns = 1e5, .vary = jitter}};
    script play;
    begin_script(&play, 1);

    const tare_comparison *slow = compare(&play, actors, 3),
                          *twin = tare_run_comparison_at(play.run, 1);
    assert_true(slow->verdict == TARE_VERDICT_WORSE && twin->verdict == TARE_VERDICT_SAME);
    assert_true(slow->pairs < 100 && twin->pairs >= 1000);
    assert_int_equal(metric_of(play.run, 1, "time")->n, slow->pairs);
    end_script(&play);
}

static double alternate(actor *self)
{
    return self->calls % 2 ? 1.05 : 0.95;
}

TEST(more_candidates_widen_each_interval)
{
    double widths[2];

    for (size_t crowd = 0; crowd < 2; crowd++) {
        actor actors[8] = {{.cost_ns = 1e6}};
        script play;
        for (size_t i = 1; i < COUNT(actors); i++)
            actors[i] = (actor){.cost_ns = 1e6, .vary = alternate};
        begin_script(&play, 1);
        play.options.warmup = 2;
        play.options.max_samples = 100;
        const tare_comparison *finding = compare(&play, actors, crowd ? 8 : 2);
        widths[crowd] = finding->upper - finding->lower;
        end_script(&play);
    }
    assert_true(widths[1] > 1.1 * widths[0]);
}

TEST(a_gate_samples_until_its_threshold_is_clear)
{
    const double ratios[] = {1.015, 1.025};

    for (size_t i = 0; i < COUNT(ratios); i++) {
        script play;
        begin_script(&play, 1);
        play.options.gate = true;
        play.options.fail_above = 0.02;
        const tare_comparison *finding =
            compare(&play,
                    (actor[]){{.cost_ns = 1e5, .vary = jitter},
                              {.cost_ns = ratios[i] * 1e5, .vary = jitter}},
                    2);
        assert_int_equal(tare_run_gate(play.run), i ? TARE_GATE_FAILED : TARE_GATE_PASSED);
        assert_true(i ? fmax(finding->lower, finding->mean_lower) > 1.02 : finding->upper < 1.02);
        end_script(&play);
    }
}

static int act_elsewhere(void *context)
{
    actor *self = context;

    self->play->now_ns += 3000;
    return act(self);
}

TEST(a_small_difference_between_two_bodies_gets_a_caveat)
{
    script play;
    actor shared = {.play = &play, .cost_ns = 1e5};
    tare_function functions[] = {TARE_FUNCTION_INIT("a", act, &shared),
                                 TARE_FUNCTION_INIT("b", act_elsewhere, &shared)};
    begin_script(&play, 1);

    assert_ok(tare_compare_functions(play.run, functions, 2, &play.options));
    assert_near(tare_run_comparison_at(play.run, 0)->ratio, 1.03, 1e-8);
    assert_contains(tare_point_warning_at(tare_run_point_at(play.run, 1), 0), "lands in memory");
    assert_fails(tare_compare_functions(play.run, functions, 1, NULL), TARE_ERR_ARGUMENT, "from 2");
    end_script(&play);
}

TEST(ranking_goes_on_until_candidates_are_told_from_each_other)
{
    const double costs[] = {900e3, 306e3, 300e3, 300e3, 1800e3}, ranks[] = {4, 3, 1, 1, 5};
    tare_function functions[COUNT(costs)];
    actor sides[COUNT(costs)];
    script play;

    begin_script(&play, 1);
    for (size_t i = 0; i < COUNT(costs); i++) {
        sides[i] = (actor){&play, costs[i], jitter};
        functions[i] = (tare_function)TARE_FUNCTION_INIT("side", act, &sides[i]);
    }
    play.options.rank = true;
    assert_ok(tare_compare_functions(play.run, functions, COUNT(costs), &play.options));
    for (size_t i = 0; i < COUNT(costs); i++)
        assert_near(metric_of(play.run, i, "speed_rank")->value, ranks[i], 0);

    tare_suite suite = TARE_SUITE_INIT("true");
    assert_fails(tare_compare_suites(play.run, &suite, &suite, NULL, &play.options),
                 TARE_ERR_ARGUMENT, "not suites");
    end_script(&play);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_is_reported_with_a_useful_interval),
        cmocka_unit_test(drift_and_order_are_not_taken_for_a_difference),
        cmocka_unit_test(occasional_slow_calls_are_never_passed_over),
        cmocka_unit_test(slow_calls_are_waited_for_even_when_pairs_are_dear),
        cmocka_unit_test(the_default_budget_stretches_for_slow_work_and_a_given_one_does_not),
        cmocka_unit_test(settled_candidates_leave_the_time_to_the_rest),
        cmocka_unit_test(more_candidates_widen_each_interval),
        cmocka_unit_test(a_gate_samples_until_its_threshold_is_clear),
        cmocka_unit_test(a_small_difference_between_two_bodies_gets_a_caveat),
        cmocka_unit_test(ranking_goes_on_until_candidates_are_told_from_each_other),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
