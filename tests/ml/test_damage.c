/* The damage to a model's outputs, and the choice of a mix. */
#include "core/base/random.h"
#include "ml/damage/grouped_mean.h"
#include "support.h"

static tare_run *run_of(const tare_damage *damage)
{
    tare_run *run = new_run();
    tare_variant variant = {sizeof variant,   "model", "q",
                            damage,           100,     (double[]){1, 2},
                            (double[]){2, 4}, 2,       (const char *[]){"a", "b", NULL},
                            (double[]){1, 3}};

    assert_ok(tare_run_add_variant(run, &variant));
    return run;
}

TEST(logits_give_the_textbook_values)
{
    /* Chances of 1/4, 3/4 and 0 become 2/3, 1/3 and 0. Adding a constant changes nothing. */
    const float original[] = {0, logf(3), -INFINITY, 1, 0, 0},
                variant[] = {logf(2), 0, -INFINITY, 8, 7, 7};
    tare_damage *damage;
    char *text;

    assert_ok(tare_damage_new(&damage));
    assert_ok(tare_damage_add_logits(damage, original, variant, 2, 3, (int64_t[]){1, -100}));
    tare_run *run = run_of(damage);
    assert_near(metric_of(run, 0, "kl_divergence")->value,
                (log(3.0 / 8) / 4 + 3 * log(9.0 / 4) / 4) / 2, 1e-7);
    assert_near(metric_of(run, 0, "top1_agreement")->value, 0.5, 0);
    assert_near(metric_of(run, 0, "perplexity")->value, 3, 1e-6);
    assert_near(metric_of(run, 0, "perplexity_ratio")->value, 9.0 / 4, 1e-6);
    assert_near(metric_of(run, 0, "speedup")->value, 2, 1e-12);
    assert_near(metric_of(run, 0, "damage_share/b")->value, 0.75, 0);
    assert_ok(tare_report_text(&text, run, NULL));
    assert_contains(text, "75%");
    tare_free(text);
    assert_fails(tare_damage_add_logits(damage, original, variant, 1, 3, (int64_t[]){3}),
                 TARE_ERR_ARGUMENT, "3 classes");
    tare_run_free(run);
    tare_damage_free(damage);
}

TEST(outputs_that_are_not_finite_are_never_within_a_limit)
{
    const float good[] = {3, 4}, other[] = {4, 3}, bad[] = {1, NAN};
    tare_interval found;
    tare_damage *damage;

    assert_ok(tare_damage_new(&damage));
    assert_fails(tare_damage_estimate(&found, damage), TARE_ERR_ARGUMENT, "no outputs");
    assert_ok(tare_damage_add_embeddings(damage, good, other, 1, 2));
    assert_ok(tare_damage_estimate(&found, damage));
    assert_near(found.estimate, 1 - 24.0 / 25, 1e-12);
    assert_fails(tare_damage_add_logits(damage, bad, good, 1, 2, NULL), TARE_ERR_ARGUMENT,
                 "original");
    assert_ok(tare_damage_add_logits(damage, good, bad, 1, 2, NULL));
    assert_ok(tare_damage_estimate(&found, damage));
    assert_true(isinf(found.estimate));
    tare_run *run = run_of(damage);
    assert_contains(
        tare_map_get(tare_point_unavailable(tare_run_point_at(run, 0)), "kl_divergence"),
        "not finite");
    tare_run_free(run);
    tare_damage_free(damage);
}

TEST(intervals_hold_although_the_tokens_of_a_text_are_alike)
{
    tare_random random = {1};
    int held[2] = {0, 0};

    for (int trial = 0; trial < 1000; trial++) {
        tare_grouped sizes = {0}, flags = {0};
        for (int text = 0; text < 8; text++) {
            double level = 0.5 + tare_random_uniform(&random);
            for (int token = 0; token < 40 + 5 * text; token++) {
                assert_ok(tare_doubles_push(&sizes.values,
                                            -level * log(1 - tare_random_uniform(&random))));
                assert_ok(
                    tare_doubles_push(&flags.values, tare_random_uniform(&random) > 0.1 * level));
            }
            assert_ok(tare_grouped_end(&sizes));
            assert_ok(tare_grouped_end(&flags));
        }
        tare_interval mean = tare_grouped_positive_mean(&sizes),
                      share = tare_grouped_proportion(&flags);
        held[0] += mean.lower <= 1 && 1 <= mean.upper;
        held[1] += share.lower <= 0.9 && 0.9 <= share.upper;
        tare_grouped_clear(&sizes);
        tare_grouped_clear(&flags);
    }
    assert_in_range(held[0], 930, 980);
    assert_in_range(held[1], 930, 990);
}

enum {
    LAYERS = 7,
    OPTIONS = 3
};

static double total_of(const double *values, const size_t *chosen)
{
    double total = 0;

    for (size_t layer = 0; layer < LAYERS; layer++)
        total += values[layer * OPTIONS + chosen[layer]];
    return total;
}

/* The least sum of `costs` whose sum of `bounded` is within the limit. */
static double best_of(const double *costs, const double *bounded, double limit)
{
    size_t chosen[LAYERS];
    double best = INFINITY;

    for (size_t code = 0; code < (size_t)pow(OPTIONS, LAYERS); code++) {
        for (size_t layer = 0, rest = code; layer < LAYERS; layer++, rest /= OPTIONS)
            chosen[layer] = rest % OPTIONS;
        if (total_of(bounded, chosen) <= limit)
            best = fmin(best, total_of(costs, chosen));
    }
    return best;
}

TEST(a_mix_is_within_its_limit_and_near_the_best_of_all)
{
    double bytes[LAYERS * OPTIONS], damages[LAYERS * OPTIONS], excess = 0;
    tare_mix_problem problem = {sizeof problem, LAYERS, OPTIONS, bytes, damages};
    tare_random random = {1};
    size_t chosen[LAYERS];

    for (int trial = 0; trial < 100; trial++) {
        for (size_t i = 0; i < COUNT(bytes); i++) {
            bytes[i] = 1 + tare_random_uniform(&random);
            damages[i] = tare_random_uniform(&random) / pow(bytes[i], 4);
        }
        problem.max_bytes = INFINITY;
        problem.max_damage = 1.5 * best_of(damages, bytes, INFINITY);
        assert_ok(tare_choose_mix(chosen, &problem));
        assert_true(total_of(damages, chosen) <= problem.max_damage);

        double least = best_of(bytes, damages, problem.max_damage);
        assert_true(total_of(bytes, chosen) < least + 1); /* one step */
        excess += total_of(bytes, chosen) / least - 1;

        problem = (tare_mix_problem){sizeof problem, LAYERS, OPTIONS, bytes, damages, least, 0};
        assert_ok(tare_choose_mix(chosen, &problem));
        assert_true(total_of(bytes, chosen) <= least * (1 + 1e-12));
        assert_true(total_of(damages, chosen) <= best_of(damages, bytes, least - 1) ||
                    isinf(best_of(damages, bytes, least - 1)));
    }
    assert_true(excess / 100 < 0.01);
    problem.max_bytes = 1;
    assert_fails(tare_choose_mix(chosen, &problem), TARE_ERR_ARGUMENT, "the smallest has");
}

TEST(a_generation_is_its_first_token_and_the_gaps_after_it)
{
    const double times_s[] = {1, 1.5, 2, 3, 3.25, 3.5, 4.5};
    tare_run *run = new_run();

    assert_ok(tare_run_add_generation(run, "model", 16, times_s, (size_t[]){3, 4}, 2));
    assert_near(metric_of(run, 0, "time_to_first_token")->value, 2, 0);
    assert_near(metric_of(run, 0, "tokens_per_second")->value, 2, 0);
    assert_near(metric_of(run, 0, "token_time_p50")->value, 0.5, 0);
    assert_near(metric_of(run, 0, "token_time_p90")->value, 0.8, 1e-12);
    assert_ok(tare_run_add_generation(run, "one", 0, times_s, (size_t[]){1}, 1));
    assert_null(tare_point_metric(tare_run_point_at(run, 1), "tokens_per_second"));
    assert_fails(tare_run_add_generation(run, "none", 0, times_s, (size_t[]){0}, 1),
                 TARE_ERR_ARGUMENT, "no tokens");
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logits_give_the_textbook_values),
        cmocka_unit_test(outputs_that_are_not_finite_are_never_within_a_limit),
        cmocka_unit_test(intervals_hold_although_the_tokens_of_a_text_are_alike),
        cmocka_unit_test(a_mix_is_within_its_limit_and_near_the_best_of_all),
        cmocka_unit_test(a_generation_is_its_first_token_and_the_gaps_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
