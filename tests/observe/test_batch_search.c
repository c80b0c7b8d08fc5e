/* The batch-size search, on a scripted clock and a heap that only counts. */
#include "heap.h"
#include "scripted.h"

static script play;
static tare_batch_search *search;
static tare_batch_search_options options;
static struct model {
    double overhead_ms, item_ms;
    double item_mib, pair_mib; /* for each item, and for each pair as in attention */
    size_t fails_from;
    size_t frees_at; /* the size at which 60 MiB from before the search go */
    double most_mib;
} model;

static int step(__attribute__((unused)) void *context, size_t batch_size)
{
    double size = (double)batch_size,
           mebibytes = 8 + size * (model.item_mib + size * model.pair_mib);
    if (model.fails_from && batch_size >= model.fails_from)
        return TARE_OUT_OF_MEMORY;

    if (batch_size == model.frees_at) {
        take(-60);
        model.frees_at = 0;
    }
    play.now_ns += llround(1e6 * (model.overhead_ms + size * model.item_ms));
    model.most_mib = fmax(model.most_mib, mebibytes);
    take(mebibytes);
    take(-mebibytes);
    return 0;
}

static int set_up(__attribute__((unused)) void **state)
{
    begin_script(&play, 1);
    options = (tare_batch_search_options){sizeof options, .gauges = new_heap(1e6), .gauge_count = 1,
                                          .clock = play.clock};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    tare_batch_search_free(search);
    search = NULL;
    end_script(&play);
    return 0;
}

static const tare_batch_choice *find(struct model given)
{
    model = given;
    tare_batch_search_free(search);
    assert_ok(tare_find_batch_size(
        &search, &(tare_batch_function)TARE_BATCH_FUNCTION_INIT(step, NULL), &options));
    return tare_batch_search_choice(search);
}

TEST(the_smallest_size_within_the_margin_of_the_fastest_is_best)
{
    const tare_batch_choice *choice = find((struct model){.overhead_ms = 1, .item_ms = 0.1});
    double size = (double)choice->best->batch_size,
           fastest = choice->fastest->items_per_second.estimate;

    assert_int_equal(choice->limit, TARE_BATCH_PLATEAU);
    assert_near(choice->best->items_per_second.estimate * (1 + 0.1 * size) / (1e3 * size), 1, 1e-4);
    assert_true(choice->best->items_per_second.estimate >= 0.97 * fastest);
    assert_true(1e3 * size / 2 / (1 + 0.1 * size / 2) < 0.97 * fastest);
}

TEST(no_size_that_runs_passes_the_budget_however_memory_grows)
{
    for (int trial = 0; trial < 200; trial++) {
        double budget_mib = 200 * exp(4 * tare_random_uniform(&play.random));
        options.budget_bytes = budget_mib * MiB;
        const tare_batch_choice *choice =
            find((struct model){.overhead_ms = 5,
                                .item_ms = 1e-5,
                                .item_mib = 0.5 + 4 * tare_random_uniform(&play.random),
                                .pair_mib = trial % 2 ? tare_random_uniform(&play.random) : 0});
        assert_int_equal(choice->limit, TARE_BATCH_MEMORY);
        assert_true(model.most_mib <= budget_mib);
        assert_true(choice->best->peak_bytes > 0.6 * options.budget_bytes);
    }
}

TEST(older_memory_that_goes_meanwhile_hides_no_peak)
{
    for (size_t size = 1; size <= 64; size *= 2) {
        options.gauges = new_heap(1e6);
        options.budget_bytes = 100 * MiB;
        find((struct model){.overhead_ms = 5, .item_mib = 1, .frees_at = size});
        assert_true(model.most_mib <= 100);
        assert_true(model.most_mib > 8 + (double)size / 2);
    }
}

TEST(pools_that_share_their_memory_share_one_budget)
{
    tare_memory_gauge twins[] = {*new_heap(1100), *new_heap(1100)};
    struct model hungry = {.overhead_ms = 5, .item_ms = 1e-5, .item_mib = 1};

    twins[1].name = "cuda:0";
    options.gauges = twins;
    options.gauge_count = 2;
    find(hungry);
    assert_true(model.most_mib > 450);

    twins[1].part_of = "host";
    find(hungry);
    assert_true(model.most_mib > 200 && 2 * model.most_mib <= 900);
}

TEST(running_out_is_survived_and_recorded)
{
    options.multiple_of = 8;
    const tare_batch_choice *choice = find((struct model){.overhead_ms = 5, .fails_from = 100});
    assert_int_equal(choice->best->batch_size, 96);

    assert_ok(tare_run_add_batch_search(play.run, "step", search));
    const tare_point *last = tare_run_point_at(play.run, tare_run_point_count(play.run) - 1);
    assert_string_equal(tare_point_get_info(last)->reason, "out of memory");
    assert_string_equal(tare_map_get(tare_run_metadata(play.run), "best_batch_size"), "96");
}

TEST(nothing_fitting_is_an_answer)
{
    char *text;

    options.budget_bytes = MiB;
    assert_null(find((struct model){.overhead_ms = 1})->best);
    assert_ok(tare_report_batch_search(&text, search, NULL));
    assert_contains(text, "No batch size could be measured");
    tare_free(text);
}

TEST(time_and_size_have_limits)
{
    assert_int_equal(find((struct model){.overhead_ms = 1000})->limit, TARE_BATCH_TIME);
    assert_true(play.now_ns <= 31000000000);
    options.max_size = 24;
    assert_int_equal(find((struct model){.overhead_ms = 1})->best->batch_size, 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_smallest_size_within_the_margin_of_the_fastest_is_best,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(no_size_that_runs_passes_the_budget_however_memory_grows,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(older_memory_that_goes_meanwhile_hides_no_peak, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(pools_that_share_their_memory_share_one_budget, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(running_out_is_survived_and_recorded, set_up, tear_down),
        cmocka_unit_test_setup_teardown(nothing_fitting_is_an_answer, set_up, tear_down),
        cmocka_unit_test_setup_teardown(time_and_size_have_limits, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
