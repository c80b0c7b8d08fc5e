/* The same evidence under each set of rules: those of functions and commands, of suites, and of
 * saved Runs. docs/measure/method.md explains where they differ. */
#include "core/model/schema.h"
#include "measure/runner/metric_comparison.h"
#include "scripted.h"

enum {
    MOST_PAIRS = 200,
    TURNS_PER_BLOCK = 30
};

typedef struct row {
    double ratio, noise;
    size_t pairs;
    double threshold;
    const char *functions, *suites, *saved;
} row;

/* Symmetric in the logarithm, so that the typical pair has exactly the row's ratio. */
static double candidate_cost(const row *each, size_t pair)
{
    static const double steps[] = {0.3, 1.1, 0.7, 1.8, 0.1};

    return each->ratio * exp(each->noise * steps[pair / 2 % COUNT(steps)] * (pair % 2 ? -1 : 1));
}

static const row *playing;

static double as_in_the_row(actor *self)
{
    return candidate_cost(playing, self->calls);
}

static tare_comparison as_functions(const row *each)
{
    script play;
    begin_script(&play, 1);
    actor sides[] = {{&play, 1e9}, {&play, 1e9, as_in_the_row}};
    tare_function functions[] = {TARE_FUNCTION_INIT("a", act, &sides[0]),
                                 TARE_FUNCTION_INIT("b", act, &sides[1])};

    playing = each;
    play.options.warmup = 2;
    play.options.min_samples = play.options.max_samples = each->pairs;
    play.options.gate = true;
    play.options.fail_above = each->threshold;
    assert_ok(tare_compare_functions(play.run, functions, 2, &play.options));
    tare_comparison finding = *tare_run_comparison_at(play.run, 0);
    end_script(&play);
    return finding;
}

static tare_comparison as_suites(const row *each)
{
    tare_policy rules = {TARE_POLICY_BEYOND_THRESHOLD, .threshold = each->threshold,
                         .margin = 2 * each->threshold, .family_size = 1};
    tare_metric_comparison *time;

    assert_ok(tare_metric_comparison_new(&time, &rules, TARE_DIRECTION_LOWER));
    for (size_t i = 0; i < each->pairs; i++)
        assert_ok(tare_metric_add_block(time, 1, candidate_cost(each, i), NAN, TURNS_PER_BLOCK));
    tare_comparison finding = tare_metric_finding(time);
    tare_metric_comparison_free(time);
    return finding;
}

static tare_run *saved_run(const row *each)
{
    tare_metric_def def = {sizeof def, "time", "s", TARE_DIRECTION_LOWER};
    tare_run *run = new_run();
    tare_point *point;
    double samples[MOST_PAIRS];

    for (size_t i = 0; i < each->pairs; i++)
        samples[i] = candidate_cost(each, i);
    assert_ok(tare_run_define_metric(run, &def));
    assert_ok(tare_run_add_point(&point, run, "b", ""));
    assert_ok(tare_point_set_samples(point, "time", samples, each->pairs));
    return run;
}

static tare_comparison as_saved_runs(const row *each)
{
    tare_run *before = saved_run(&(row){1, 0, each->pairs}), *after = saved_run(each), *result;
    tare_check_options options = TARE_CHECK_OPTIONS_INIT;

    options.threshold = each->threshold;
    assert_ok(tare_check(&result, before, after, &options));
    tare_comparison finding = *tare_run_comparison_at(result, 0);
    tare_run_free(before);
    tare_run_free(after);
    tare_run_free(result);
    return finding;
}

static bool is_as_expected(const row *each, const char *rules, tare_comparison finding,
                           const char *expected)
{
    char found[40];

    snprintf(found, sizeof found, "%s %s", tare_verdict_name(finding.verdict),
             tare_gate_name(finding.gate));
    if (strcmp(found, expected) != 0)
        print_error("%g ± %g in %zu pairs, as %s: %s, not %s\n", each->ratio, each->noise,
                    each->pairs, rules, found, expected);
    return strcmp(found, expected) == 0;
}

TEST(each_set_of_rules_gives_its_verdict_and_gate)
{
    static const row rows[] = {
        {1, 0.002, 60, 0.05, "same passed", "same passed", "same passed"},
        {1, 0.002, 20, 0.05, "inconclusive passed", "same passed", "same passed"},
        {1, 0.5, 20, 0.05, "inconclusive undecided", "inconclusive passed", "inconclusive passed"},
        {1.001, 0.0002, 60, 0.05, "same passed", "same passed", "same passed"},
        {1.03, 0.002, 60, 0.05, "worse passed", "same passed", "same passed"},
        {1.03, 0.002, 10, 0.05, "worse passed", "same passed", "same passed"},
        {1.03, 0.002, 60, 0.01, "worse failed", "worse failed", "worse failed"},
        {1.052, 0.02, 60, 0.05, "worse undecided", "worse failed", "worse failed"},
        {1.2, 0.02, 10, 0.05, "worse failed", "worse failed", "worse failed"},
        {1.2, 0.5, 10, 0.05, "inconclusive undecided", "inconclusive passed",
         "inconclusive passed"},
        {3, 0.02, 4, 0.05, "inconclusive undecided", "inconclusive undecided", "worse failed"},
        {0.97, 0.002, 60, 0.05, "better passed", "same passed", "same passed"},
        {0.8, 0.02, 10, 0.05, "better passed", "better passed", "better passed"},
        {0.93, 0.1, 10, 0.05, "inconclusive undecided", "inconclusive passed", "same passed"},
    };
    bool all = true;

    for (const row *each = rows; each < rows + COUNT(rows); each++) {
        all &= is_as_expected(each, "functions", as_functions(each), each->functions);
        all &= is_as_expected(each, "suites", as_suites(each), each->suites);
        all &= is_as_expected(each, "saved Runs", as_saved_runs(each), each->saved);
    }
    assert_true(all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_set_of_rules_gives_its_verdict_and_gate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
