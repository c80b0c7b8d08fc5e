/* Fails each of the library's allocations in turn. The sanitizers catch what then leaks. */
#include <stdio.h>

#include "scripted.h"

static long allocations_left = -1;

static bool may_allocate(void)
{
    return allocations_left-- != 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names */
#define WRAP(name, parameters, arguments)                       \
    void *__real_##name parameters;                             \
    void *__wrap_##name parameters                              \
    {                                                           \
        return may_allocate() ? __real_##name arguments : NULL; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *block, size_t count, size_t size), (block, count, size))
WRAP(strdup, (const char *text), (text))
/* NOLINTEND(bugprone-reserved-identifier) */

static void fail_each_allocation(tare_status (*attempt)(void))
{
    for (long allowed = 0;; allowed++) {
        allocations_left = allowed;
        tare_status status = attempt();
        bool one_failed = allocations_left < 0;
        allocations_left = -1;
        if (!one_failed) {
            assert_ok(status);
            assert_true(allowed > 20);
            return;
        }
        if (status != TARE_OK)
            assert_int_equal(status, TARE_ERR_MEMORY);
    }
}

static tare_status load_and_render(void)
{
    char *json = NULL, *report = NULL, *page = NULL;
    tare_run *run;
    tare_status status = tare_run_load(&run, FIXTURES "/run-v1.json");

    if (status == TARE_OK)
        status = tare_run_to_json(&json, run);
    if (status == TARE_OK)
        status = tare_report_text(&report, run, NULL);
    if (status == TARE_OK)
        status = tare_report_html(&page, run, NULL);
    tare_free(page);
    tare_free(json);
    tare_free(report);
    tare_run_free(run);
    return status;
}

static const char *imported;

static tare_status import_and_merge(void)
{
    tare_history *history = NULL;
    tare_run *run = NULL, *merged = NULL;
    tare_status status = tare_history_load(&history, imported);

    if (status == TARE_OK && !strstr(imported, "series"))
        status = tare_run_load(&run, imported);
    if (run)
        status = tare_run_merge(&merged, (const tare_run *[]){run, run}, 2);
    tare_history_free(history);
    tare_run_free(merged);
    tare_run_free(run);
    return status;
}

TEST(while_importing)
{
    static const char *const names[] = {"calibrax.json",  "go-events.jsonl", "google.csv",
                                        "hyperfine.json", "llama.jsonl",     "long.csv",
                                        "nvbench.json",   "pytest.json",     "series.csv"};
    char path[1024];

    imported = path;
    for (size_t i = 0; i < COUNT(names); i++) {
        snprintf(path, sizeof path, FIXTURES "/formats/%s", names[i]);
        fail_each_allocation(import_and_merge);
    }
    imported = NULL;
}

static tare_status compare_both_kinds(void)
{
    long allowed = allocations_left;
    script play;
    actor who = {.play = &play, .cost_ns = 1e6};
    tare_function functions[] = {TARE_FUNCTION_INIT("f", act, &who),
                                 TARE_FUNCTION_INIT("f", act, &who)};
    tare_command commands[] = {TARE_COMMAND_INIT("true"), TARE_COMMAND_INIT("true")};

    allocations_left = -1;
    begin_script(&play, 1);
    allocations_left = allowed;
    play.options.max_samples = 2;
    play.options.warmup = 1;
    tare_status status = tare_compare_functions(play.run, functions, 2, &play.options);
    play.options.clock = NULL;
    if (status == TARE_OK)
        status = tare_compare_commands(play.run, commands, 2, &play.options);
    end_script(&play);
    return status;
}

static tare_status time_intervals(void)
{
    long allowed = allocations_left;
    tare_timer_options options = TARE_TIMER_OPTIONS_INIT;
    tare_timer *timer;
    char *trace = NULL;
    script play;

    allocations_left = -1;
    begin_script(&play, 1);
    allocations_left = allowed;
    options.clock = play.clock;
    tare_status status = tare_timer_open(&timer, &options);
    if (status == TARE_OK)
        status = tare_timer_start(timer, NULL);
    if (status == TARE_OK)
        status = tare_timer_checkpoint(timer, "first", NULL);
    if (status == TARE_OK)
        status = tare_timer_stop(NULL, timer, "last", NULL);
    if (status == TARE_OK)
        status = tare_timer_to_trace(&trace, timer);
    if (status == TARE_OK)
        status = tare_timer_add_point(NULL, timer, play.run, "step");
    tare_free(trace);
    tare_timer_close(timer);
    end_script(&play);
    return status;
}

static tare_status plan_and_render(void)
{
    tare_plan_options options = {.size = sizeof options, .budget = "60%", .slots = 64};
    char *report = NULL, *json = NULL;
    tare_plan *plan = NULL;
    tare_chain *chain;
    tare_status status = tare_chain_load(&chain, FIXTURES "/chain.json");

    if (status == TARE_OK)
        status = tare_plan_new(&plan, chain, &options);
    if (status == TARE_OK)
        status = tare_report_plan(&report, plan, NULL);
    if (status == TARE_OK)
        status = tare_plan_to_json(&json, plan);
    tare_free(report);
    tare_free(json);
    tare_plan_free(plan);
    tare_chain_free(chain);
    return status;
}

TEST(planning_survives)
{
    fail_each_allocation(plan_and_render);
}

TEST(timing_intervals_survives)
{
    tare_timers_set_enabled(true);
    fail_each_allocation(time_intervals);
}

TEST(reading_and_rendering_survive)
{
    fail_each_allocation(load_and_render);
}

TEST(comparing_survives)
{
    fail_each_allocation(compare_both_kinds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(while_importing),
        cmocka_unit_test(planning_survives),
        cmocka_unit_test(timing_intervals_survives),
        cmocka_unit_test(reading_and_rendering_survive),
        cmocka_unit_test(comparing_survives),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
