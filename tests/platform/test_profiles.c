/* Names, call trees and weights, and the profiler's C interface. */
#include "support.h"

#include "core/base/seconds.h"
#include "core/model/profile.h"
#include "platform/sampler/sample_weights.h"
#include "platform/symbols/demangle.h"

static void symbols_become_names_that_two_builds_share(void **state)
{
    static const char *const cases[][2] = {
        {"parse.constprop.0.isra.0", "parse"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZN2ns4GridIfE6smoothEd.cold", "ns::Grid<float>::smooth"},
        {"_ZN12_GLOBAL__N_14loadB5cxx11Ev", "load"},
        {"_Z3maxIiET_S0_S0_", "max<int>"},
        {"_ZNK1AltERKS_", "A::operator<"},
        {"_ZlsIiEvR1AT_", "operator<<<int>"},
        {"_Znwm", "operator new"},
        {"_ZZ3runiENKUlvE_clEv", "run::{lambda#1}::operator()"},
        {"_ZNSt6vectorISt4pairIiiESaIS1_EE5clearEv", "std::vector<...>::clear"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN26_$LT$a..B$u20$as$u20$C$GT$4drop17h0123456789abcdefE", "<a::B as C>::drop"},
        {"_Zbroken", "_Zbroken"}};
    (void)state;

    for (size_t i = 0; i < TARE_COUNT_OF(cases); i++) {
        tare_buffer name = {0};
        char *symbol = strdup(cases[i][0]);
        tare_add_function_name(&name, symbol);
        assert_string_equal(name.text, cases[i][1]);
        tare_buffer_clear(&name);
        free(symbol);
    }
}

static void a_tree_stops_growing_and_keeps_its_functions(void **state)
{
    tare_call_tree tree = {0};
    tare_frame *frames[] = {tare_tree_other_frame(&tree, "a"), tare_tree_other_frame(&tree, "b")};
    (void)state;

    for (uint32_t i = 0; i < 2 * TARE_MOST_CALLS; i++) {
        uint32_t call = tare_tree_call(&tree, i / 2, frames[i % 2]);
        if (tree.calls[call].frame != frames[i % 2])
            fail();
    }
    assert_int_equal(tree.count, TARE_MOST_CALLS);
    tare_call_tree_clear(&tree);
}

static void samples_share_their_own_threads_time(void **state)
{
    const int64_t ms = 1000000;
    tare_call_tree tree = {0};
    tare_sampled_thread often = {0}, seldom = {0};
    uint32_t a = tare_tree_call(&tree, 0, tare_tree_other_frame(&tree, "a"));
    uint32_t b = tare_tree_call(&tree, 0, tare_tree_other_frame(&tree, "b"));
    tare_stack_sample samples[] = {{&often, 1, {100 * ms, 100 * ms}, a},
                                   {&often, 2, {300 * ms, 300 * ms}, b},
                                   {&seldom, 3, {600 * ms, 200 * ms}, b},
                                   {&often, 9, {900 * ms, 900 * ms}, a}};
    tare_sample_reader reader = {&tree, .samples = samples, .count = TARE_COUNT_OF(samples)};
    tare_sampled_time time = {0};
    (void)state;

    tare_weigh_samples(&time, &reader, 0, 5);
    assert_float_equal(time.self_s.values[a], 0.2, 1e-6);
    assert_float_equal(time.self_s.values[b], 0.8, 1e-6);
    assert_true(tare_settle_weights(&time, &tree, 1.01, 1) == 0);
    assert_float_equal(time.self_s.values[a], 0.202, 1e-6);
    assert_float_equal(tare_settle_weights(&time, &tree, 2.01, 3), 1, 1e-6);
    assert_float_equal(time.self_s.values[a], 0.202, 1e-6);
    assert_float_equal(tare_weights_sum(&time.self_s), 3, 1e-6);
    free(time.self_s.values);
    tare_call_tree_clear(&tree);
}

static double total_of(const tare_profile *profile, const char *name)
{
    const tare_profiled_function *each;

    for (size_t i = 0; (each = tare_profile_function_at(profile, i)); i++) {
        if (strcmp(each->name, name) == 0)
            return each->total_s;
    }
    return 0;
}

__attribute__((noinline)) static void keep_busy(void)
{
    for (double end_s = tare_seconds(CLOCK_THREAD_CPUTIME_ID) + 0.2;
         tare_seconds(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        continue;
}

static void this_process_is_profiled_from_the_start_of_each_profile(void **state)
{
    tare_profiler_options options = {.size = sizeof options, .this_process = true};
    (void)state;

    for (int i = 0; i < 2; i++) {
        tare_profiler *profiler, *second;
        tare_profile *profile;
        assert_ok(tare_profiler_open(&profiler, &options));
        assert_ok(tare_profiler_open(&second, &options));
        assert_int_equal(tare_profiler_finish(&profile, profiler, NAN), TARE_ERR_ARGUMENT);
        assert_ok(tare_profiler_start(profiler));
        assert_int_equal(tare_profiler_start(second), TARE_ERR_UNAVAILABLE);
        tare_profiler_close(second);
        keep_busy();
        assert_ok(tare_profiler_finish(&profile, profiler, NAN));
        assert_float_equal(total_of(profile, "keep_busy"), 0.2, 0.06);
        tare_profiler_close(profiler);
        tare_profile_free(profile);
    }
}

static void a_command_that_fails_keeps_its_profile(void **state)
{
    tare_command command = TARE_COMMAND_INIT(PARTS " load 200 kill 0");
    tare_profile *profile;
    (void)state;

    assert_int_equal(tare_profile_command(&profile, &command, NULL), TARE_ERR_WORKLOAD);
    assert_non_null(strstr(tare_last_error(), "signal 9"));
    assert_float_equal(total_of(profile, "parse_row"), 0.2, 0.06);
    tare_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_become_names_that_two_builds_share),
        cmocka_unit_test(a_tree_stops_growing_and_keeps_its_functions),
        cmocka_unit_test(samples_share_their_own_threads_time),
        cmocka_unit_test(this_process_is_profiled_from_the_start_of_each_profile),
        cmocka_unit_test(a_command_that_fails_keeps_its_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
