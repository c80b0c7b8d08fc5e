/* Scores and recommendations from scripted times, and the speed analysis's arithmetic. */
#include "ml/quant/scheme_totals.h"
#include "scripted.h"

static void push_rounds(tare_interleaved_run *timing, const double *times_s, size_t rounds,
                        tare_random *random, double noise)
{
    for (size_t round = 0; round < rounds; round++) {
        double drift = 1 + tare_random_uniform(random);
        TARE_EACH_SCHEME (i, TARE_FIRST_SCHEMES)
            assert_ok(
                tare_doubles_push(&timing->times_s[i],
                                  drift * times_s[i] * (1 + noise * tare_random_normal(random))));
    }
}

static const double usual_times_s[TARE_SCHEME_COUNT] = {64, 32, 16,  16.2, 16, 16.2,
                                                        20, 8,  8.1, 4,    3};
static const tare_accuracy usual_accuracy = {
    .errors = {1e-7, 2e-4, 0.015, 0.012, 0.016, 0.013, 0.01, 0.2, 0.14, 0.44, 0.6}};

TEST(the_interval_covers_the_speedup_and_shared_drift_does_not_widen_it)
{
    tare_random random = {1};
    int covered = 0;

    for (int trial = 0; trial < 400; trial++) {
        tare_interleaved_run timing = {0};
        tare_layer layer = {.timing = &timing};
        tare_scheme_totals score;
        push_rounds(&timing, usual_times_s, 30, &random, 0.05);
        assert_ok(tare_sum_layers(&score, (tare_layer *[]){&layer},
                                  (tare_scheme[]){TARE_SCHEME_TERNARY}, 1));
        covered += score.speedup.lower <= 16 && 16 <= score.speedup.upper;
        assert_true(score.speedup.upper < 1.07 * score.speedup.estimate);
        tare_interleaved_clear(&timing);
    }
    assert_in_range(covered, 372, 399);
}

TEST(a_tie_in_speed_goes_to_the_more_accurate)
{
    static const bool front[TARE_SCHEME_COUNT] = {1, 1, 0, 1, 0, 0, 1, 0, 1, 1, 1};
    tare_scheme_totals scores[TARE_SCHEME_COUNT] = {0};
    tare_interleaved_run timing = {0};
    tare_layer layer = {.timing = &timing, .accuracy = usual_accuracy};

    push_rounds(&timing, usual_times_s, 10, &(tare_random){1}, 0);
    TARE_EACH_SCHEME (i, TARE_FIRST_SCHEMES)
        assert_ok(tare_sum_layers(&scores[i], (tare_layer *[]){&layer}, (tare_scheme[]){i}, 1));
    TARE_EACH_SCHEME (i, TARE_FIRST_SCHEMES)
        assert_int_equal(tare_scheme_is_on_front(scores, i), front[i]);
    assert_int_equal(tare_recommend_scheme(scores, 0.02), TARE_SCHEME_PER_CHANNEL_AFFINE);
    assert_int_equal(tare_recommend_scheme(scores, 0.011), TARE_SCHEME_GROUP_WISE);
    assert_int_equal(tare_recommend_scheme(scores, 0.5), TARE_SCHEME_TERNARY);
    assert_int_equal(tare_recommend_scheme(scores, 1e-9), TARE_SCHEME_FP32);
    tare_interleaved_clear(&timing);
}

TEST(inputs_that_are_not_finite_spoil_only_their_own_row)
{
    const float weights[] = {1, -1}, inputs[] = {NAN, 1, 1, INFINITY, 0, 0, 127, 27, 1e-44F, 0};
    tare_multiplier *multiplier;
    tare_quantized *matrix;
    float outputs[5];

    assert_ok(tare_multiplier_open(&multiplier, NULL));
    assert_ok(tare_quantize(&matrix, TARE_SCHEME_BINARY, weights, 1, 2, NULL));
    assert_ok(tare_multiply(outputs, multiplier, matrix, inputs, 5));
    assert_true(isnan(outputs[0]) && isnan(outputs[1]));
    assert_memory_equal(outputs + 2, ((float[]){0, 100, 0}), 3 * sizeof(float));
    tare_quantized_free(matrix);
    tare_multiplier_close(multiplier);
}

static int count_call(void *calls)
{
    ++*(int *)calls;
    return 0;
}

TEST(an_operation_is_warmed_up_and_its_calls_are_summed)
{
    tare_run *run = new_run();
    double total_s;
    int calls = 0;

    assert_ok(tare_benchmark_operation(
        &total_s, run, &(tare_function)TARE_FUNCTION_INIT("count", count_call, &calls), 50));
    assert_true(calls > 50);
    assert_int_equal(metric_of(run, 0, "time")->n, 50);
    assert_near(total_s, 50 * metric_of(run, 0, "time")->value, 1e-15);
    tare_run_free(run);
}

static bool stop_at_once(void *context, const tare_progress *progress)
{
    (void)progress;
    return count_call(context);
}

TEST(a_comparison_can_be_interrupted)
{
    tare_run *run = new_run();
    int calls = 0;
    tare_quant_options options = {sizeof options, .threads = 2, .progress = stop_at_once,
                                  .progress_context = &calls};

    assert_fails(tare_compare_schemes(run, 64, 64, &options), TARE_ERR_INTERRUPTED, "interrupted");
    assert_int_equal(calls, 1);
    tare_run_free(run);
}

static void run_in_turn(void (*work)(void *), void *context, unsigned threads, unsigned flags)
{
    assert_int_equal(threads, 3);
    assert_int_equal(flags, 0);
    work(context);
    work(context); /* a runtime may give fewer than were asked for */
}

TEST(a_product_can_run_on_borrowed_threads)
{
    static float weights[500], outputs[500];
    tare_multiplier_options options = {sizeof options, 3, .run_parallel = run_in_turn};
    tare_multiplier *multiplier;
    tare_quantized *matrix;

    for (size_t i = 0; i < COUNT(weights); i++)
        weights[i] = (float)i;
    assert_ok(tare_multiplier_open(&multiplier, &options));
    assert_ok(tare_quantize(&matrix, TARE_SCHEME_FP32, weights, COUNT(weights), 1, NULL));
    assert_ok(tare_multiply(outputs, multiplier, matrix, (float[]){1}, 1));
    assert_memory_equal(outputs, weights, sizeof weights);
    tare_quantized_free(matrix);
    tare_multiplier_close(multiplier);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_covers_the_speedup_and_shared_drift_does_not_widen_it),
        cmocka_unit_test(a_tie_in_speed_goes_to_the_more_accurate),
        cmocka_unit_test(inputs_that_are_not_finite_spoil_only_their_own_row),
        cmocka_unit_test(an_operation_is_warmed_up_and_its_calls_are_summed),
        cmocka_unit_test(a_comparison_can_be_interrupted),
        cmocka_unit_test(a_product_can_run_on_borrowed_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
