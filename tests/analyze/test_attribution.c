/* Attribution, on profiles that are made up from a seed. */
#include "support.h"

#include "analyze/profile/attribution.h"
#include "core/base/random.h"

enum {
    FUNCTIONS = 30,
    PAIRS = 40
};

typedef struct made_stack {
    const char *path; /* such as "main/load/malloc" */
    double seconds[2];
} made_stack;

typedef struct made_profiles {
    tare_call_tree tree;
    tare_paired_profiles paired;
    tare_attributions found;
} made_profiles;

static uint32_t call_of(tare_call_tree *tree, const char *path)
{
    char copy[100];
    uint32_t call = TARE_ROOT_CALL;

    snprintf(copy, sizeof copy, "%s", path);
    for (char *rest = copy, *name; (name = strsep(&rest, "/"));) {
        tare_frame_kind kind = strcmp(name, "malloc") == 0 ? TARE_FRAME_SYSTEM
                               : strstr(name, "aten::")    ? TARE_FRAME_OPERATOR
                                                           : TARE_FRAME_NATIVE;
        call = tare_tree_call(tree, call, tare_tree_frame(tree, (tare_frame){name, kind}));
    }
    return call;
}

/* The stacks, and unchanged functions that take 0.9 s. Each run has a speed of its own. */
static void attribute(made_profiles *out, const made_stack *stacks, size_t pairs, uint64_t seed)
{
    tare_random random = {seed};

    *out = (made_profiles){0};
    for (size_t run = 0; run < 2 * pairs; run++) {
        tare_doubles weights = {0};
        double speed = exp(0.03 * tare_random_normal(&random));
        for (size_t i = 0; i < FUNCTIONS; i++) {
            char path[32];
            snprintf(path, sizeof path, "main/f%zu", i);
            tare_tree_weigh(&out->tree, &weights, call_of(&out->tree, path),
                            0.03 * exp(0.2 * tare_random_normal(&random)));
        }
        for (const made_stack *each = stacks; each->path; each++)
            tare_tree_weigh(&out->tree, &weights, call_of(&out->tree, each->path),
                            each->seconds[run % 2] * exp(0.05 * tare_random_normal(&random)));
        tare_paired_profiles_set(&out->paired, run % 2, &out->tree, &weights, speed);
        free(weights.values);
        if (run % 2)
            assert_ok(tare_paired_profiles_end_pair(&out->paired));
    }
    assert_ok(tare_attribute(&out->found, &out->paired, 0, 1, true));
}

static void release(made_profiles *made)
{
    tare_call_tree_clear(&made->tree);
    tare_paired_profiles_clear(&made->paired);
}

static void assert_found(const tare_attribution *found, const char *name,
                         tare_attribution_verdict verdict, double share)
{
    assert_string_equal(found->name, name);
    assert_int_equal(found->verdict, verdict);
    assert_true(found->lower < share && share < found->upper);
    assert_true(fabs(found->share - share) < 0.005 + 0.05 * fabs(share));
}

static void identical_sides_are_named_in_under_one_in_twenty(void **state)
{
    size_t named = 0;
    made_profiles made;
    (void)state;

    for (uint64_t seed = 1; seed <= 60; seed++) {
        attribute(&made, (made_stack[]){{"main/load", {0.1, 0.1}}, {0}}, PAIRS, seed);
        named += made.found.count > 0;
        assert_int_equal(made.found.tested, FUNCTIONS + 1);
        release(&made);
    }
    assert_true(named <= 3);
}

static void a_share_is_of_the_baseline_however_large(void **state)
{
    made_profiles made;
    (void)state;

    for (int power = 0; power < 3; power++) {
        double more = 0.03 * pow(10, power);
        attribute(&made,
                  (made_stack[]){{"main/load/parse", {0.05, 0.05 + more}},
                                 {"main/check/parse", {0.05, 0.05}},
                                 {0}},
                  PAIRS, 1);
        assert_int_equal(made.found.count, 1);
        assert_found(made.found.found, "parse", TARE_ATTRIBUTION_WORSE, more);
        assert_string_equal(made.found.found->caller, "load");
        release(&made);
    }
}

static void the_last_look_finds_what_the_judge_cannot_yet(void **state)
{
    size_t at_last = 0, earlier = 0;
    made_profiles made;
    (void)state;

    for (uint64_t seed = 1; seed <= 20; seed++) {
        attribute(&made, (made_stack[]){{"main/load", {0.1, 0.108}}, {0}}, PAIRS, seed);
        at_last += made.found.count;
        assert_ok(tare_attribute(&made.found, &made.paired, 0.95, 1, false));
        earlier += made.found.count;
        release(&made);
    }
    assert_in_range(at_last, earlier + 3, 20);
}

static void too_few_pairs_name_nothing(void **state)
{
    made_profiles made;
    (void)state;

    attribute(&made, (made_stack[]){{"main/parse", {0.1, 1}}, {0}}, 9, 1);
    assert_int_equal(made.found.count, 0);
    assert_false(made.found.has_enough_pairs);
    release(&made);
}

static void a_shared_leaf_is_its_callers_and_a_kernel_its_operators(void **state)
{
    made_profiles made;
    (void)state;

    attribute(&made,
              (made_stack[]){{"main/load/malloc", {0.02, 0.08}},
                             {"main/save/malloc", {0.03, 0.03}},
                             {"main/aten::linear/aten::mm/sgemm", {0.05, 0.02}},
                             {0}},
              PAIRS, 1);
    assert_int_equal(made.found.count, 2);
    assert_found(&made.found.found[0], "load", TARE_ATTRIBUTION_WORSE, 0.06);
    assert_string_equal(made.found.found[0].callee, "malloc");
    assert_found(&made.found.found[1], "aten::mm", TARE_ATTRIBUTION_BETTER, -0.03);
    release(&made);
}

static void renaming_inlining_and_outlining_are_moves(void **state)
{
    const made_stack cases[][3] = {{{"main/load/old", {0.1, 0}}, {"main/load/new", {0, 0.1}}},
                                   {{"main/old/inner", {0.1, 0}}, {"main/new/within", {0, 0.1}}},
                                   {{"main/load/parse", {0.09, 0}}, {"main/load", {0.01, 0.1}}},
                                   {{"main/load/parse", {0, 0.09}}, {"main/load", {0.1, 0.01}}}};
    made_profiles made;
    (void)state;

    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        attribute(&made, cases[i], PAIRS, 1);
        assert_int_equal(made.found.count, 2);
        for (size_t k = 0; k < 2; k++) {
            assert_int_equal(made.found.found[k].verdict, TARE_ATTRIBUTION_MOVED);
            assert_string_equal(made.found.found[k].counterpart, made.found.found[!k].name);
        }
        assert_true(made.found.explained == 0);
        release(&made);
    }
}

static void a_move_hides_no_loss_and_new_work_is_no_move(void **state)
{
    made_profiles made;
    (void)state;

    attribute(&made, (made_stack[]){{"main/old", {0.1, 0}}, {"main/new", {0, 0.14}}, {0}}, PAIRS,
              1);
    assert_found(made.found.found, "new", TARE_ATTRIBUTION_WORSE, 0.04);
    release(&made);

    attribute(&made,
              (made_stack[]){{"main/load", {0.1, 0.1}}, {"main/load/validate", {0, 0.04}}, {0}},
              PAIRS, 1);
    assert_int_equal(made.found.count, 1);
    assert_found(made.found.found, "validate", TARE_ATTRIBUTION_WORSE, 0.04);
    release(&made);
}

static void only_the_call_that_changed_is_marked(void **state)
{
    made_profiles made;
    tare_buffer stacks = {0};
    (void)state;

    attribute(
        &made,
        (made_stack[]){{"main/load/parse", {0.05, 0.15}}, {"main/check/parse", {0.05, 0.05}}, {0}},
        PAIRS, 1);
    tare_add_differential_stacks(&stacks, &made.paired, &made.found);

    const char *marked = strstr(stacks.text, " w parse\n");
    assert_true(marked && marked < strstr(stacks.text, " - check\n"));
    assert_null(strstr(marked + 1, " w "));
    assert_non_null(strstr(stacks.text, " - parse\n"));
    tare_buffer_clear(&stacks);
    release(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_sides_are_named_in_under_one_in_twenty),
        cmocka_unit_test(a_share_is_of_the_baseline_however_large),
        cmocka_unit_test(the_last_look_finds_what_the_judge_cannot_yet),
        cmocka_unit_test(too_few_pairs_name_nothing),
        cmocka_unit_test(a_shared_leaf_is_its_callers_and_a_kernel_its_operators),
        cmocka_unit_test(renaming_inlining_and_outlining_are_moves),
        cmocka_unit_test(a_move_hides_no_loss_and_new_work_is_no_move),
        cmocka_unit_test(only_the_call_that_changed_is_marked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
