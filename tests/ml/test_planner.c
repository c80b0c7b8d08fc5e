#include "chains.h"

enum {
    MOST_SEARCHED = 6
};

static uint64_t held_by(const model *self, unsigned outputs, unsigned tapes)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i <= self->count; i++)
        bytes += (outputs >> i & 1) * self->output[i] + (tapes >> i & 1) * self->tape[i];
    return bytes;
}

/* Tries every nested schedule a step at a time, with no use of the planner's recurrence. `fresh`
 * says that the highest output has just been made, and so need not be kept. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static double search(const model *self, uint64_t budget, size_t due, unsigned outputs,
                     unsigned tapes, bool fresh)
{
    if (due == 0)
        return 0;

    size_t top = (size_t)(31 - __builtin_clz(outputs)), next = top + 1;
    uint64_t held = held_by(self, outputs, tapes) + (due < self->count ? self->output[due] : 0);
    unsigned bit = 1U << top;
    double best = INFINITY;

    if (top == due && !(tapes & bit))
        return fresh ? INFINITY : search(self, budget, due, outputs & ~bit, tapes, false);
    if (top == due) {
        held += self->output[due - 1] + (due == self->count ? self->output[due] : 0);
        return held > budget ? INFINITY
                             : self->backward_s[due] + search(self, budget, due - 1, outputs & ~bit,
                                                              tapes & ~bit, false);
    }
    if (held + self->output[next] + self->tape[next] <= budget)
        best = search(self, budget, due, outputs | bit << 1, tapes | bit << 1, false);
    if (held + self->output[next] <= budget) {
        best = fmin(best, search(self, budget, due, outputs | bit << 1, tapes, true));
        if (fresh)
            best = fmin(best, search(self, budget, due, outputs ^ (bit | bit << 1), tapes, true));
    }
    return self->forward_s[next] + best;
}

static tare_schedule_info plan(const model *self, uint64_t budget, size_t slots)
{
    tare_schedule *schedule;

    assert_ok(
        tare_schedule_optimal(&schedule, self->chain, budget,
                              &(tare_schedule_options){sizeof(tare_schedule_options), slots}));
    replay(self, schedule);
    tare_schedule_info info = *tare_schedule_get_info(schedule);
    assert_true(info.peak_bytes <= budget);
    tare_schedule_free(schedule);
    return info;
}

static void assert_nothing_fits(const model *self, uint64_t budget)
{
    tare_schedule *schedule;

    assert_fails(tare_schedule_optimal(&schedule, self->chain, budget, NULL), TARE_ERR_ARGUMENT,
                 "the smallest budget that does");
    assert_null(schedule);
}

TEST(it_equals_a_search_of_all_nested_schedules)
{
    tare_random random = {1};
    model self;

    for (size_t trial = 0; trial < 150; trial++) {
        draw_chain(&self, &random, 1 + trial % MOST_SEARCHED, 7);
        for (uint64_t budget = 1; budget <= self.info.store_all_bytes + 1; budget++) {
            double best_s = search(&self, budget, self.count, 1, 0, false);
            assert_int_equal(isinf(best_s) != 0, budget < self.info.min_budget_bytes);
            if (isinf(best_s))
                assert_nothing_fits(&self, budget);
            else
                assert_near(plan(&self, budget, 0).time_s, best_s, 0);
        }
        tare_chain_free(self.chain);
    }
}

static size_t choose(size_t n, size_t k)
{
    size_t ways = 1;

    for (size_t i = 1; i <= k; i++)
        ways = ways * (n + 1 - i) / i;
    return ways;
}

/* Griewank and Walther's count for equal steps. */
TEST(equal_layers_take_as_many_repeats_as_revolve)
{
    model self = {.output = {1}};

    for (self.count = 2; self.count <= 40; self.count += 3) {
        for (size_t i = 1; i <= self.count; i++) {
            self.forward_s[i] = 1;
            self.output[i] = 1;
            self.tape[i] = 20;
        }
        build_chain(&self);
        for (size_t snapshots = 1; snapshots <= 8; snapshots++) {
            size_t sweeps = 0;
            while (choose(snapshots + sweeps, snapshots) < self.count)
                sweeps++;
            assert_int_equal(plan(&self, snapshots + 24, 0).recompute_count,
                             sweeps * self.count - choose(snapshots + sweeps, snapshots + 1));
        }
        tare_chain_free(self.chain);
    }
}

TEST(rounding_neither_breaks_nor_refuses_a_budget)
{
    tare_random random = {2};
    model self;

    for (size_t trial = 0; trial < 200; trial++) {
        draw_chain(&self, &random, 2 + trial % 30, 3000000000);
        uint64_t least = self.info.min_budget_bytes, most = self.info.store_all_bytes;
        size_t slots = trial % 2 ? 16 : 100;
        assert_nothing_fits(&self, least - 1);
        plan(&self, least, slots);
        plan(&self, least + draw_below(&random, most - least + 1), slots);
        assert_int_equal(plan(&self, most, slots).recompute_count, 0);
        tare_chain_free(self.chain);
    }
}

TEST(rounding_costs_little_time)
{
    tare_random random = {3};
    double planned_s = 0, best_s = 0;
    model self;

    for (size_t trial = 0; trial < 200; trial++) {
        draw_chain(&self, &random, MOST_SEARCHED, 3000000000);
        uint64_t least = self.info.min_budget_bytes;
        uint64_t budget = least + draw_below(&random, self.info.store_all_bytes - least + 1);
        planned_s += plan(&self, budget, 500).time_s;
        best_s += search(&self, budget, self.count, 1, 0, false);
        tare_chain_free(self.chain);
    }
    assert_near(planned_s / best_s, 1.001, 0.001 + 1e-12);
}

TEST(a_long_chain_is_coarsened_and_says_so)
{
    tare_random random = {4};
    tare_schedule *usual;
    model self;

    draw_chain(&self, &random, MOST_LAYERS, 1000000);
    assert_ok(tare_schedule_from_policy(&usual, self.chain, "sqrt"));
    tare_schedule_info info = plan(&self, tare_schedule_get_info(usual)->peak_bytes, 32);
    assert_int_equal(info.layers_per_group, 3);
    assert_true(info.time_s <= tare_schedule_get_info(usual)->time_s);
    plan(&self, self.info.min_budget_bytes, 32);
    tare_schedule_free(usual);
    tare_chain_free(self.chain);
}

TEST(a_policy_repeats_all_before_its_last_cut)
{
    static const struct {
        const char *policy;
        size_t repeats;
    } cases[] = {{"none", 0},       {"every:4", 8},      {"every:1", 10},     {"every:11", 0},
                 {"layers:2,7", 7}, {"sequential:3", 6}, {"sequential:1", 0}, {"sqrt", 9}};
    static const char *const wrong[] = {"", "every:0", "every:x", "layers:12", "sequential:0", "a"};
    tare_random random = {5};
    tare_schedule *schedule;
    model self;

    draw_chain(&self, &random, 11, 50);
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(tare_schedule_from_policy(&schedule, self.chain, cases[i].policy));
        const tare_schedule_info *info = tare_schedule_get_info(schedule);
        replay(&self, schedule);
        assert_int_equal(info->recompute_count, cases[i].repeats);
        assert_true(plan(&self, info->peak_bytes, 0).time_s <= info->time_s);
        tare_schedule_free(schedule);
    }
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_int_equal(tare_schedule_from_policy(&schedule, self.chain, wrong[i]),
                         TARE_ERR_ARGUMENT);
    tare_chain_free(self.chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_equals_a_search_of_all_nested_schedules),
        cmocka_unit_test(equal_layers_take_as_many_repeats_as_revolve),
        cmocka_unit_test(rounding_neither_breaks_nor_refuses_a_budget),
        cmocka_unit_test(rounding_costs_little_time),
        cmocka_unit_test(a_long_chain_is_coarsened_and_says_so),
        cmocka_unit_test(a_policy_repeats_all_before_its_last_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
