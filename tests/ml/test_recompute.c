#include "core/base/random.h"
#include "support.h"

enum {
    MOST_CALLS = 18,
    INPUTS = 2
};

/* Call i makes tensor i, and the backward pass goes through the calls in reverse. */
typedef struct small_step {
    size_t count;
    size_t inputs[MOST_CALLS + 1][INPUTS]; /* 0 for none */
    uint64_t bytes[MOST_CALLS + 1], scratch[MOST_CALLS + 1], gradients[MOST_CALLS + 1];
    double seconds[MOST_CALLS + 1];
    unsigned saved, repeatable; /* a bit for each */
} small_step;

static small_step draw_step(size_t count, uint64_t seed)
{
    tare_random random = {seed};
    small_step step = {count};

    for (size_t i = 1; i <= count; i++) {
        step.inputs[i][0] = i - 1;
        step.inputs[i][1] = i > 3 && tare_random_next(&random) % 4 == 0 ? i - 3 : 0;
        step.bytes[i] = 1000 * (1 + tare_random_next(&random) % 8);
        step.scratch[i] = 500 * (tare_random_next(&random) % 3);
        step.gradients[i] = 1000 * (tare_random_next(&random) % 4);
        step.seconds[i] = (double)(1 << tare_random_next(&random) % 6);
        step.saved |= (tare_random_next(&random) % 4 ? 1U : 0U) << i;
        step.repeatable |= (i < count && tare_random_next(&random) % 10 ? 1U : 0U) << i;
    }
    return step;
}

static unsigned inputs_of(const small_step *step, size_t call)
{
    return (1U << step->inputs[call][0] | 1U << step->inputs[call][1]) & ~1U;
}

/* The tensors up to `made` that calls from `next` on will read, and the last as the output. */
static unsigned in_use(const small_step *step, size_t made, size_t next)
{
    unsigned used = 1U << step->count;

    for (size_t i = next; i <= step->count; i++)
        used |= inputs_of(step, i);
    return used & ((2U << made) - 1);
}

static tare_step_graph *graph_of(const small_step *step)
{
    tare_step_graph *graph;

    assert_ok(tare_step_graph_new(&graph));
    for (size_t i = 1; i <= step->count; i++) {
        char module[32];
        size_t inputs = (size_t)__builtin_popcount(inputs_of(step, i));
        snprintf(module, sizeof module, "layers.%zu.%s", i / 2, i % 2 ? "norm" : "mlp");
        tare_operator call = {sizeof call,      "op",
                              module,           step->seconds[i],
                              step->scratch[i], step->repeatable >> i & 1,
                              step->inputs[i],  inputs,
                              &step->bytes[i],  1};
        assert_ok(tare_step_graph_add_operator(graph, &call));
        if (step->saved >> i & 1)
            assert_ok(tare_step_graph_add_event(graph, TARE_EVENT_SAVE, i));
        for (size_t k = 1; k <= i; k++) {
            if ((in_use(step, i, i) & ~in_use(step, i, i + 1)) >> k & 1)
                assert_ok(tare_step_graph_add_event(graph, TARE_EVENT_FREE, k));
        }
    }
    assert_ok(tare_step_graph_name_tensor(graph, step->count, "logits"));
    for (size_t i = step->count; i > 0; i--) {
        assert_ok(tare_step_graph_add_event(graph, TARE_EVENT_OTHER, step->gradients[i]));
        if (step->saved >> i & 1) {
            assert_ok(tare_step_graph_add_event(graph, TARE_EVENT_NEED, i));
            assert_ok(tare_step_graph_add_event(graph, TARE_EVENT_RELEASE, i));
        }
    }
    return graph;
}

/* With all that the missing ones among them are computed from. */
static unsigned reached_from(const small_step *step, unsigned tensors, unsigned missing)
{
    for (size_t i = step->count; i > 0; i--)
        tensors |= (tensors & missing) >> i & 1 ? inputs_of(step, i) : 0;
    return tensors;
}

/* The oracle counts no references. It works out afresh at each moment what is within reach. */
static uint64_t bytes_held(const small_step *step, unsigned used, unsigned saved, unsigned missing)
{
    unsigned held = used | (reached_from(step, used | saved, missing) & ~missing);
    uint64_t bytes = 0;

    for (size_t i = 1; i <= step->count; i++)
        bytes += (held >> i & 1) * step->bytes[i];
    return bytes;
}

typedef struct step_outcome {
    uint64_t peak;
    double seconds;
} step_outcome;

static void reach(step_outcome *outcome, uint64_t bytes)
{
    outcome->peak = bytes > outcome->peak ? bytes : outcome->peak;
}

static step_outcome outcome_of(const small_step *step, unsigned missing)
{
    step_outcome outcome = {0};
    unsigned output = 1U << step->count;

    for (size_t i = 1; i <= step->count; i++)
        reach(&outcome, step->scratch[i] + bytes_held(step, in_use(step, i, i) | 1U << i,
                                                      step->saved & ((1U << i) - 1), missing));
    for (size_t i = step->count; i > 0; i--) {
        unsigned saved = step->saved & ((2U << i) - 1);
        unsigned due = reached_from(step, saved & 1U << i, missing) & missing;
        reach(&outcome, step->gradients[i] + bytes_held(step, output, saved, missing));
        for (size_t k = 1; k <= i; k++) {
            if (!(due >> k & 1))
                continue;
            reach(&outcome, step->gradients[i] + step->scratch[k] + step->bytes[k] +
                                bytes_held(step, output, saved, missing));
            outcome.seconds += step->seconds[k];
            missing &= ~(1U << k);
        }
    }
    return outcome;
}

static step_outcome best_by_brute_force(const small_step *step, uint64_t budget)
{
    step_outcome best = {0, INFINITY};

    for (unsigned drops = step->repeatable;; drops = (drops - 1) & step->repeatable) {
        step_outcome outcome = outcome_of(step, drops);
        best = outcome.peak <= budget && outcome.seconds < best.seconds ? outcome : best;
        if (!drops)
            return best;
    }
}

static tare_recompute_plan *plan_within(const tare_step_graph *graph, const char *budget)
{
    tare_recompute_options options = {sizeof options, budget};
    tare_recompute_plan *plan;

    assert_ok(tare_recompute_plan_new(&plan, graph, &options));
    return plan;
}

static double field_of(const tare_recompute_plan *plan, const char *key)
{
    char *json, member[64];

    assert_ok(tare_recompute_plan_to_json(&json, plan));
    snprintf(member, sizeof member, "\"%s\":", key);
    double value = strtod(strstr(json, member) + strlen(member), NULL);
    tare_free(json);
    return value;
}

/* Adds the time of the plan and of the best, at a share of the plain peak. Returns false if the
 * plan does not fit though another would. */
static bool compare_at(double totals[2], const small_step *step, uint64_t percent)
{
    uint64_t budget = outcome_of(step, 0).peak * percent / 100;
    char text[32];
    unsigned drops = 0;

    snprintf(text, sizeof text, "%llu", (unsigned long long)budget);
    tare_step_graph *graph = graph_of(step);
    tare_recompute_plan *plan = plan_within(graph, text);
    for (size_t i = 1; i <= step->count; i++)
        drops |= (unsigned)tare_recompute_plan_drops(plan, i) << i;

    step_outcome ours = outcome_of(step, drops),
                 best = best_by_brute_force(step, budget - budget / 100);
    assert_near(field_of(plan, "peak_bytes"), (double)ours.peak, 0);
    assert_near(field_of(plan, "recompute_seconds"), ours.seconds, 0);
    assert_int_equal(drops & ~step->repeatable, 0);
    if (best.peak && ours.peak <= budget) {
        totals[0] += ours.seconds;
        totals[1] += best.seconds;
    }
    tare_recompute_plan_free(plan);
    tare_step_graph_free(graph);
    return !best.peak || ours.peak <= budget;
}

TEST(a_small_step_gets_the_best_of_all_plans)
{
    double totals[2] = {0, 0};

    for (uint64_t seed = 0; seed < 150; seed++) {
        small_step step = draw_step(3 + seed % 10, seed);
        assert_true(compare_at(totals, &step, 50 + seed % 7 * 7));
        assert_near(totals[0], totals[1], 0);
    }
    assert_true(totals[1] > 100);
}

TEST(the_search_of_a_larger_step_comes_near_the_best)
{
    double totals[2] = {0, 0};
    size_t misses = 0;

    for (uint64_t seed = 0; seed < 30; seed++) {
        small_step step = draw_step(MOST_CALLS - seed % 3, seed);
        misses += !compare_at(totals, &step, 50 + seed % 5 * 10);
    }
    assert_true(totals[1] > 100 && totals[0] <= 1.1 * totals[1]);
    assert_int_equal(misses, 0);
}

static void assert_reports(const tare_recompute_plan *plan, const char *words)
{
    char *text;

    assert_ok(tare_report_recompute_plan(&text, plan, NULL));
    assert_contains(text, words);
    tare_free(text);
}

TEST(equal_modules_are_folded_and_a_refusal_names_what_holds_the_memory)
{
    small_step step = draw_step(MOST_CALLS, 1);
    step.bytes[MOST_CALLS] = 20000;
    tare_step_graph *graph = graph_of(&step);
    tare_recompute_plan *fits = plan_within(graph, "70%"), *refused = plan_within(graph, "1");
    char *text;
    tare_run *run;

    assert_reports(fits, "layers.*.");
    assert_reports(refused, "Nothing fits");
    assert_reports(refused, "logits");
    assert_ok(tare_report_recompute_curve(&text, fits, NULL));
    assert_contains(text, "the plan");
    assert_ok(tare_run_new(&run));
    assert_ok(tare_run_add_recompute_plan(run, "step", fits));
    assert_true(tare_run_point_count(run) > 2);
    tare_run_free(run);
    tare_free(text);
    tare_recompute_plan_free(fits);
    tare_recompute_plan_free(refused);
    tare_step_graph_free(graph);
}

TEST(a_total_budget_leaves_the_step_what_remains)
{
    small_step step = draw_step(8, 2);
    tare_step_graph *graph = graph_of(&step);
    tare_recompute_options options = {sizeof options, "1MB", true, 300000, 200000, 480000};
    tare_recompute_plan *plan;

    assert_fails(tare_recompute_plan_new(&plan, graph, &options), TARE_ERR_ARGUMENT, "optimizer");
    options.knows_optimizer = true;
    assert_ok(tare_recompute_plan_new(&plan, graph, &options));
    assert_near(field_of(plan, "budget_bytes"), 20000, 0);
    tare_recompute_plan_free(plan);
    tare_step_graph_free(graph);
}

TEST(bad_input_is_refused_and_an_empty_step_needs_nothing)
{
    tare_step_graph *graph;
    tare_recompute_plan *plan;
    tare_operator call = {sizeof call, .inputs = (size_t[]){1}, .input_count = 1};

    assert_ok(tare_step_graph_new(&graph));
    assert_fails(tare_step_graph_add_operator(graph, &call), TARE_ERR_ARGUMENT, "no tensor 1");
    call = (tare_operator){sizeof call, .seconds = NAN};
    assert_fails(tare_step_graph_add_operator(graph, &call), TARE_ERR_ARGUMENT, "seconds");
    assert_fails(tare_step_graph_add_event(graph, TARE_EVENT_NEED, 0), TARE_ERR_ARGUMENT,
                 "no tensor");
    assert_fails(tare_step_graph_add_event(graph, TARE_EVENT_OTHER, UINT64_MAX), TARE_ERR_ARGUMENT,
                 "limit");
    assert_fails(
        tare_recompute_plan_new(&plan, graph,
                                &(tare_recompute_options){sizeof(tare_recompute_options), "much"}),
        TARE_ERR_ARGUMENT, "not a budget");
    plan = plan_within(graph, "50%");
    assert_reports(plan, "Nothing is repeated");
    tare_recompute_plan_free(plan);
    tare_step_graph_free(graph);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_step_gets_the_best_of_all_plans),
        cmocka_unit_test(the_search_of_a_larger_step_comes_near_the_best),
        cmocka_unit_test(equal_modules_are_folded_and_a_refusal_names_what_holds_the_memory),
        cmocka_unit_test(a_total_budget_leaves_the_step_what_remains),
        cmocka_unit_test(bad_input_is_refused_and_an_empty_step_needs_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
