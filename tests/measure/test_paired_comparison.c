/* When the CPU clock may speak for the wall clock. */
#include "measure/runner/paired_comparison.h"
#include "scripted.h"

static bool only_computes, knows_waits;

static bool cpu_decides(const tare_subject *baseline, const tare_subject *candidate)
{
    return baseline && candidate && only_computes;
}

/* CPU time is steady and `cpu_ratio` apart. Wall time adds a random wait, and `sleep_s` more for
 * the candidate. */
static tare_comparison headline(double cpu_ratio, double sleep_s)
{
    static const tare_subject_ops ops = {.cpu_decides = cpu_decides};
    tare_session session = {.options = {.gate = true, .fail_above = 0.02}};
    tare_subject subject = {.ops = &ops, .session = &session};
    tare_random random = {1};
    tare_paired_comparison paired;

    assert_ok(tare_paired_open(&paired, &subject, &subject, 1));
    for (int pair = 0; pair < 100; pair++) {
        double a_wait_s = tare_random_uniform(&random), b_wait_s = tare_random_uniform(&random);
        tare_timing a = {1 + a_wait_s, 1, knows_waits, knows_waits, a_wait_s};
        tare_timing b = {cpu_ratio + b_wait_s + sleep_s, cpu_ratio, knows_waits,
                         knows_waits && sleep_s == 0, b_wait_s};
        assert_ok(tare_paired_add(&paired, a, b));
    }
    tare_comparison finding = tare_paired_headline(&paired);
    tare_paired_close(&paired);
    return finding;
}

TEST(cpu_time_settles_what_a_noisy_wall_clock_cannot)
{
    only_computes = true;
    tare_comparison finding = headline(1.01, 0);
    assert_true(finding.verdict == TARE_VERDICT_WORSE && finding.basis == TARE_BASIS_CPU_TIME);
    assert_near(finding.ratio, 1.01, 1e-6);
}

TEST(it_cannot_pass_a_gate_that_the_mean_wall_time_would_not)
{
    only_computes = true;
    tare_comparison finding = headline(1.01, 0.08);
    assert_true(finding.basis == TARE_BASIS_CPU_TIME && finding.gate == TARE_GATE_UNDECIDED);
}

TEST(but_not_for_work_that_waits)
{
    only_computes = false;
    assert_int_equal(headline(1.01, 0).verdict, TARE_VERDICT_INCONCLUSIVE);
}

TEST(nor_against_the_wall_clock_nor_to_say_same)
{
    only_computes = true;
    tare_comparison sleeper = headline(0.9, 1);
    assert_true(sleeper.verdict == TARE_VERDICT_WORSE && sleeper.basis == TARE_BASIS_TYPICAL);
    assert_int_equal(headline(1, 0).verdict, TARE_VERDICT_INCONCLUSIVE);
}

TEST(a_known_wait_for_a_cpu_is_left_out_and_a_sleep_is_not)
{
    knows_waits = true;
    tare_comparison same = headline(1, 0), sleeper = headline(0.99, 0.04);
    knows_waits = false;
    assert_true(same.verdict == TARE_VERDICT_SAME && same.gate == TARE_GATE_PASSED);
    assert_true(sleeper.verdict == TARE_VERDICT_WORSE && sleeper.gate == TARE_GATE_FAILED);
    assert_near(sleeper.ratio, 1.03, 1e-6);
}

/* Together both sides take a steady second. Apart, the candidate takes `apart_ratio` of that. */
static tare_comparison together(double ratio, double apart_ratio, size_t pairs)
{
    static const tare_subject_ops ops = {0};
    tare_session session = {new_run(), {.gate = true, .fail_above = 0.02, .together = true}};
    tare_subject subject = {&ops, &session, .may_overlap = true};
    tare_random random = {1};
    tare_paired_comparison paired;

    assert_ok(tare_run_add_point(&subject.point, session.run, "a", "command"));
    assert_ok(tare_paired_open(&paired, &subject, &subject, 1));
    for (size_t pair = 0; pair < pairs; pair++) {
        double noise = 1 + 0.003 * tare_random_normal(&random);
        assert_ok(tare_paired_add(&paired, (tare_timing){1}, (tare_timing){ratio * noise}));
        if (tare_paired_wants_apart(&paired))
            assert_ok(tare_paired_add_apart(&paired, (tare_timing){1},
                                            (tare_timing){apart_ratio * noise}));
    }
    assert_ok(tare_paired_record_times(&paired, 1));
    tare_comparison finding = *tare_run_comparison_at(session.run, 0);
    tare_paired_close(&paired);
    tare_run_free(session.run);
    return finding;
}

TEST(a_wait_that_running_together_hides_never_passes)
{
    assert_int_equal(together(1, 1, 60).gate, TARE_GATE_PASSED);
    assert_int_equal(together(1, 1.2, 9).gate, TARE_GATE_UNDECIDED);
    assert_int_equal(together(0.9, 1.2, 9).verdict, TARE_VERDICT_INCONCLUSIVE);
    tare_comparison shown = together(1, 1.2, 60);
    assert_int_equal(shown.gate, TARE_GATE_FAILED);
    assert_near(shown.ratio, 1.2, 0.01);
}

TEST(a_few_steady_pairs_can_fail_the_gate_but_not_pass_it)
{
    assert_int_equal(together(1.05, 1.05, 4).gate, TARE_GATE_FAILED);
    assert_int_equal(together(1.05, 1.05, 3).verdict, TARE_VERDICT_INCONCLUSIVE);
    assert_int_equal(together(1, 1, 7).gate, TARE_GATE_UNDECIDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_time_settles_what_a_noisy_wall_clock_cannot),
        cmocka_unit_test(it_cannot_pass_a_gate_that_the_mean_wall_time_would_not),
        cmocka_unit_test(but_not_for_work_that_waits),
        cmocka_unit_test(nor_against_the_wall_clock_nor_to_say_same),
        cmocka_unit_test(a_known_wait_for_a_cpu_is_left_out_and_a_sleep_is_not),
        cmocka_unit_test(a_wait_that_running_together_hides_never_passes),
        cmocka_unit_test(a_few_steady_pairs_can_fail_the_gate_but_not_pass_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
