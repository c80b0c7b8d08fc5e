#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "core/base/number.h"
#include "core/base/random.h"
#include "core/model/timestamp.h"
#include "support.h"

#define QUERY(...) (&(tare_query){.size = sizeof(tare_query), __VA_ARGS__})
#define SAVING(...) (&(tare_save_options){.size = sizeof(tare_save_options), __VA_ARGS__})
#define PRUNING(...) (&(tare_prune_options){.size = sizeof(tare_prune_options), __VA_ARGS__})
#define TAGS(...) ((const char *[]){__VA_ARGS__, NULL})

static char folder[64];
static tare_store *store;
static int tests_begun;

/* With this set to the start of a URL, each test has two of some numbered, empty databases. */
static const char *server(void)
{
    return getenv("TARE_TEST_SERVER");
}

static tare_store *create_store(const char *name)
{
    tare_store_options options = {.size = sizeof options, .create = true};
    tare_store *created;
    char path[128];

    if (server())
        tare_format(path, sizeof path, "%s%d", server(),
                    2 * tests_begun + (strcmp(name, "deep/store") != 0));
    else
        tare_format(path, sizeof path, "%s/%s", folder, name);
    assert_ok(tare_store_open(&created, path, &options));
    return created;
}

static int set_up(__attribute__((unused)) void **state)
{
    tare_format(folder, sizeof folder, "/tmp/tare-store-XXXXXX");
    assert_non_null(mkdtemp(folder));
    assert_true(chdir(folder) == 0 && mkdir(".tare", 0700) == 0); /* for a server's config.json */
    tests_begun++;
    store = create_store("deep/store");
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    tare_store_close(store);
    return remove_folder(folder);
}

static tare_run *run_on(const char *id, int day, const char *branch)
{
    tare_run *run = new_run();
    char timestamp[32];

    tare_format(timestamp, sizeof timestamp, "2020-01-%02dT00:00:00Z", day);
    tare_run_info info = {sizeof info, id, timestamp, NULL, branch};
    assert_ok(tare_run_set_info(run, &info));
    return run;
}

static tare_point *add(tare_run *run, const char *name, const char *metric, double value)
{
    tare_metric result = TARE_METRIC_INIT;
    tare_point *point;

    result.name = metric;
    result.value = value;
    assert_ok(tare_run_add_point(&point, run, name, ""));
    assert_ok(tare_point_set_metric(point, &result));
    return point;
}

static void define(tare_run *run, const char *metric, const char *unit)
{
    tare_metric_def def = {
        .size = sizeof def, .name = metric, .unit = unit, .direction = TARE_DIRECTION_LOWER};

    assert_ok(tare_run_define_metric(run, &def));
}

/* Releases the Run. */
static tare_saved save_with(tare_run *run, const tare_save_options *options)
{
    tare_saved outcome;

    assert_ok(tare_store_save(&outcome, store, run, options));
    tare_run_free(run);
    return outcome;
}

static tare_run *timed(const char *id, int day, const char *branch, double time)
{
    tare_run *run = run_on(id, day, branch);

    add(run, "sort", "time", time);
    return run;
}

static void save_time(const char *id, int day, const char *branch, double time)
{
    assert_int_equal(save_with(timed(id, day, branch, time), NULL), TARE_SAVED_NEW);
}

static void assert_ids(tare_listing *listing, const char *expected)
{
    tare_buffer ids = {0};

    tare_buffer_add(&ids, "");
    for (size_t i = 0; i < tare_listing_count(listing); i++)
        tare_buffer_printf(&ids, "%s%s", i > 0 ? " " : "", tare_listing_at(listing, i)->id);
    assert_string_equal(ids.text, expected);
    tare_buffer_clear(&ids);
    tare_listing_free(listing);
}

static void assert_listed(const tare_query *query, const char *expected)
{
    tare_listing *listing;

    assert_ok(tare_store_list(&listing, store, query));
    assert_ids(listing, expected);
}

static void assert_pruned(const tare_prune_options *options, const char *expected)
{
    tare_listing *listing;

    assert_ok(tare_store_prune(&listing, store, options));
    assert_ids(listing, expected);
}

static double time_of(const char *word)
{
    tare_run *run;

    assert_ok(tare_store_load(&run, store, word));
    double time = metric_of(run, 0, "time")->value;
    tare_run_free(run);
    return time;
}

TEST(every_field_of_a_run_comes_back)
{
    tare_run *saved, *loaded;
    char *expected, *found;

    assert_ok(tare_run_load(&saved, FIXTURES "/run-v1.json"));
    assert_ok(tare_store_save(NULL, store, saved, NULL));
    assert_ok(tare_store_load(&loaded, store, "latest"));
    assert_ok(tare_run_to_json(&expected, saved));
    assert_ok(tare_run_to_json(&found, loaded));
    assert_string_equal(found, expected);
    tare_free(expected);
    tare_free(found);
    tare_run_free(saved);
    tare_run_free(loaded);
}

TEST(an_id_is_stored_once_and_replaced_only_on_request)
{
    save_with(timed("a", 1, NULL, 1), SAVING(.baseline = "main"));
    assert_int_equal(save_with(timed("a", 1, NULL, 1), NULL), TARE_SAVED_BEFORE);
    assert_int_equal(save_with(timed("a", 2, NULL, 1), NULL), TARE_SAVED_BEFORE);

    tare_run *other = timed("a", 1, NULL, 2);
    assert_fails(tare_store_save(NULL, store, other, NULL), TARE_ERR_ARGUMENT, "a different run");
    assert_near(time_of("a"), 1, 0);
    assert_int_equal(save_with(other, SAVING(.replace = true)), TARE_SAVED_OVER);
    assert_near(time_of("a"), 2, 0);
    assert_near(time_of("baseline"), 1, 0);
    assert_listed(NULL, "a");
}

TEST(a_batch_is_saved_at_its_end_without_its_failed_changes)
{
    tare_run *run = timed("b", 2, NULL, 1);

    assert_ok(tare_store_begin_batch(store));
    save_time("a", 1, NULL, 1);
    assert_fails(tare_store_save(NULL, store, run, SAVING(.baseline = "")), TARE_ERR_ARGUMENT,
                 "named");
    save_time("c", 3, NULL, 1);
    assert_ok(tare_store_end_batch(store));
    assert_fails(tare_store_end_batch(store), TARE_ERR_ARGUMENT, "no batch");

    assert_ok(tare_store_begin_batch(store));
    save_with(run, NULL);
    tare_store_close(store);
    store = create_store("deep/store");
    assert_listed(NULL, "a c");
}

TEST(words_find_runs)
{
    tare_run *run;

    assert_fails(tare_store_load(&run, store, "latest"), TARE_ERR_NOT_FOUND, "has no runs");
    save_time("abcd1", 3, NULL, 1);
    save_time("abcd12", 2, NULL, 2);
    save_time("wxyz99", 1, NULL, 3);
    assert_fails(tare_store_load(&run, store, "baseline"), TARE_ERR_NOT_FOUND, "no baseline");
    assert_ok(tare_store_set_baseline(store, NULL, "abcd12"));
    assert_ok(tare_store_set_baseline(store, "v1", "wxyz99"));

    assert_near(time_of("latest"), 1, 0);
    assert_near(time_of("abcd1"), 1, 0);
    assert_near(time_of("baseline"), 2, 0);
    assert_near(time_of("main"), 2, 0);
    assert_near(time_of("v1"), 3, 0);
    assert_near(time_of("wxyz"), 3, 0);
    assert_fails(tare_store_load(&run, store, "abcd"), TARE_ERR_ARGUMENT, "several ids");
    assert_null(run);
    assert_fails(tare_store_load(&run, store, "wxy"), TARE_ERR_NOT_FOUND, "no run 'wxy'");
    assert_fails(tare_store_load(&run, store, "wx%%"), TARE_ERR_NOT_FOUND, "no run");
    assert_fails(tare_store_load_id(&run, store, "wxyz"), TARE_ERR_NOT_FOUND, "no run");
    assert_fails(tare_store_set_baseline(store, "v2", "none"), TARE_ERR_NOT_FOUND, "no run");
    assert_fails(tare_store_set_baseline(store, "latest", "abcd1"), TARE_ERR_ARGUMENT, "named");
    assert_ok(tare_store_set_baseline(store, "v1", NULL));
    assert_fails(tare_store_load_baseline(&run, store, "v1"), TARE_ERR_NOT_FOUND, "no baseline");
}

TEST(instants_allow_for_offsets_and_local_time)
{
    const int64_t noon = 1593604800 * INT64_C(1000000); /* date -d 2020-07-01T12:00Z +%s */

    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    assert_true(tare_instant_of("2020-07-01T12:00:00Z") == noon);
    assert_true(tare_instant_of("2020-07-01T17:30:00+05:30") == noon);
    assert_true(tare_instant_of("2020-07-01 02:30:00-0930") == noon);
    assert_true(tare_instant_of("2020-07-01T08:00:00") == noon);
    assert_true(tare_instant_of("2020-07-01T12:00:00.25+00:00") == noon + 250000);
    assert_true(tare_instant_of("2020-07-01T08:00:00.123456789") == noon + 123456);
}

TEST(queries_choose_runs_in_order_of_time_and_then_of_saving)
{
    const char *hosts[] = {"north", "south", "north", "north"}, *ids[] = {"d", "c", "a", "b"};
    const int days[] = {9, 5, 1, 5};

    for (size_t i = 0; i < COUNT(ids); i++) {
        tare_run *run = run_on(ids[i], days[i], i == 3 ? "topic" : "main");
        assert_ok(tare_map_set(tare_run_environment(run), "machine", hosts[i]));
        assert_ok(tare_map_set(tare_run_environment(run), "cpu", i == 0 ? "new CPU" : "old CPU"));
        tare_map *first = tare_point_tags(add(run, "f[é]", "time", 1));
        tare_map *second = tare_point_tags(add(run, ids[i], i == 1 ? "size" : "time", 1));
        assert_ok(tare_map_set(first, "lib", i < 2 ? "jax" : "torch"));
        assert_ok(tare_map_set(i == 0 ? first : second, "device", "gpu"));
        save_with(run, NULL);
    }
    assert_listed(NULL, "a c b d");
    assert_listed(QUERY(.last = 2), "b d");
    assert_listed(QUERY(.before = "b"), "a c");
    assert_listed(QUERY(.branch = "main", .before = "d", .last = 1), "c");
    assert_listed(QUERY(.machine = "north"), "a b d");
    assert_listed(QUERY(.machine = "old CPU", .branch = "main"), "a c");
    assert_listed(QUERY(.tags = TAGS("lib", "torch"), .last = 1), "b");
    assert_listed(QUERY(.tags = TAGS("lib", "jax", "device", "gpu")), "d");
    assert_listed(QUERY(.metric = "size"), "c");
    assert_listed(QUERY(.pattern = "*[?]", .tags = TAGS("lib", "jax")), "c d");
    assert_listed(QUERY(.name = "*"), "");
    assert_listed(QUERY(.name = "a", .metric = "size"), "");

    tare_listing *none;
    assert_fails(tare_store_list(&none, store, QUERY(.before = "x")), TARE_ERR_NOT_FOUND, "no run");
    assert_fails(tare_store_list(&none, store, QUERY(.tags = TAGS("k"))), TARE_ERR_ARGUMENT,
                 "no value");
}

static tare_run *random_run(tare_random *random, int day)
{
    const char *names[] = {"a", "b", "c"}, *units[] = {"s", "ms", "B", NULL};
    uint64_t bits = tare_random_next(random);
    const char *unit = units[tare_take_below(&bits, COUNT(units))];
    char id[16];

    tare_format(id, sizeof id, "run%d", day);
    tare_run *run = run_on(id, day, NULL);
    if (unit)
        define(run, "time", unit);
    for (size_t count = tare_take_below(&bits, 9); count > 0; count--) {
        tare_point *point =
            add(run, names[tare_take_below(&bits, 3)], tare_take_below(&bits, 2) ? "time" : "size",
                tare_random_uniform(random));
        tare_point_info info = *tare_point_get_info(point);
        double samples[] = {tare_random_uniform(random), tare_random_uniform(random)};
        info.status = tare_take_below(&bits, 5) ? TARE_OUTCOME_OK : TARE_OUTCOME_FAILED;
        assert_ok(tare_point_set_info(point, &info));
        if (tare_take_below(&bits, 2))
            assert_ok(tare_point_set_samples(point, "time", samples, 2));
        if (tare_take_below(&bits, 2))
            assert_ok(tare_map_set(tare_point_tags(point), "k", "v"));
    }
    return run;
}

static void assert_has_trend(const tare_history *history, const tare_trend *expected)
{
    tare_run *holder = new_run();
    tare_point *point = add(holder, expected->name, expected->metric, 0);
    if (tare_map_get(expected->tags, "k"))
        assert_ok(tare_map_set(tare_point_tags(point), "k", "v"));

    const tare_trend *found = tare_history_trend(history, point, expected->metric);
    assert_non_null(found);
    assert_string_equal(found->unit, expected->unit);
    assert_int_equal(found->direction, expected->direction);
    assert_int_equal(found->count, expected->count);
    for (size_t i = 0; i < expected->count; i++) {
        assert_int_equal(found->runs[i], expected->runs[i]);
        assert_near(found->values[i], expected->values[i], 0);
        assert_true(found->upper[i] == expected->upper[i] ||
                    (isnan(found->upper[i]) && isnan(expected->upper[i])));
    }
    tare_run_free(holder);
}

TEST(a_history_from_the_tables_is_the_one_that_the_runs_give)
{
    tare_random random = {4};
    tare_history *expected, *found;
    size_t count = 0;

    assert_ok(tare_history_new(&expected));
    for (int day = 1; day <= 31; day++) {
        tare_run *run = random_run(&random, day);
        if (day > 6)
            assert_ok(tare_history_add_run(expected, run));
        save_with(run, NULL);
    }
    assert_ok(tare_store_history(&found, store, QUERY(.last = 25)));
    for (; tare_history_trend_at(expected, count); count++)
        assert_has_trend(found, tare_history_trend_at(expected, count));
    assert_int_equal(count, 12);
    assert_null(tare_history_trend_at(found, count));
    assert_string_equal(tare_history_run_at(found, 0)->id, "run7");
    tare_history_free(expected);
    tare_history_free(found);
}

TEST(aliases_join_trends_and_never_form_a_cycle)
{
    const char *names[] = {"first", "second", "third"};
    const tare_map *aliases;
    tare_history *history;
    tare_run *run;

    for (int i = 0; i < 3; i++) {
        run = run_on(names[i], i + 1, NULL);
        add(run, names[i], "time", i);
        save_with(run, NULL);
    }
    assert_ok(tare_store_set_alias(store, "first", "second"));
    assert_ok(tare_store_set_alias(store, "second", "third"));
    assert_fails(tare_store_set_alias(store, "third", "first"), TARE_ERR_ARGUMENT, "lead back");
    assert_fails(tare_store_set_alias(store, "x", "x"), TARE_ERR_ARGUMENT, "lead back");
    assert_ok(tare_store_aliases(&aliases, store));
    assert_string_equal(tare_map_get(aliases, "first"), "third");

    assert_ok(tare_store_history(&history, store, NULL));
    assert_string_equal(tare_history_trend_at(history, 0)->name, "third");
    assert_int_equal(tare_history_trend_at(history, 0)->count, 3);
    tare_history_free(history);
    assert_ok(tare_store_load(&run, store, "first"));
    assert_string_equal(tare_point_get_info(tare_run_point_at(run, 0))->name, "first");
    tare_run_free(run);

    assert_ok(tare_store_set_alias(store, "second", NULL));
    assert_listed(QUERY(.name = "first"), "first second");
    assert_fails(tare_store_set_alias(store, "second", NULL), TARE_ERR_NOT_FOUND, "no alias");
}

TEST(configured_definitions_fill_in_and_never_override)
{
    const char *config = "{\"limits\": 1, \"metric_defs\": {\"time\": "
                         "{\"unit\": \"ms\", \"direction\": \"higher\"}}}";
    tare_run *run = timed("defined", 2, NULL, 3);
    tare_history *history;

    save_time("bare", 1, NULL, 2000);
    define(run, "time", "s");
    save_with(run, NULL);
    assert_ok(tare_file_replace(tare_store_get_paths(store)->config, config, strlen(config)));
    tare_store_close(store);
    store = create_store("deep/store");

    assert_ok(tare_store_load(&run, store, "bare"));
    assert_int_equal(tare_run_metric_def(run, "time")->direction, TARE_DIRECTION_HIGHER);
    assert_int_equal(save_with(run, NULL), TARE_SAVED_BEFORE);
    assert_ok(tare_store_history(&history, store, NULL));
    assert_string_equal(tare_history_trend_at(history, 0)->unit, "s");
    assert_near(tare_history_trend_at(history, 0)->values[0], 2, 1e-12);
    tare_history_free(history);
}

TEST(pruning_goes_by_branch_and_spares_baselines)
{
    const double year_s = 365 * 86400;
    tare_listing *none;

    save_time("m1", 1, "main", 1);
    save_time("m2", 2, "main", 1);
    save_time("t1", 3, "topic", 1);
    save_time("t2", 4, "topic", 1);
    save_time("m3", 5, "main", 1);
    save_time("n1", 6, NULL, 1);
    assert_ok(tare_store_set_baseline(store, "v1", "m1"));
    assert_fails(tare_store_prune(&none, store, NULL), TARE_ERR_ARGUMENT, "pruning needs");
    assert_pruned(PRUNING(.keep = 1, .dry_run = true), "m2 t1");
    assert_pruned(PRUNING(.keep = 1, .older_than_s = 1000 * year_s), "");
    assert_pruned(PRUNING(.keep = 1, .branch = "topic"), "t1");
    assert_listed(NULL, "m1 m2 t2 m3 n1");
    assert_pruned(PRUNING(.older_than_s = 1), "m2 t2 m3 n1");
    assert_listed(QUERY(.metric = "time"), "m1");
}

static tare_status save_line(void *target, const char *line)
{
    tare_run *run;

    assert_ptr_equal(strchr(line, '\n'), line + strlen(line) - 1);
    assert_ok(tare_run_from_json(&run, line, strlen(line), NULL));
    assert_ok(tare_store_save(NULL, target, run, NULL));
    tare_run_free(run);
    return TARE_OK;
}

TEST(an_export_rebuilds_the_store)
{
    tare_store *copy = create_store("copy");
    const tare_map *aliases;
    tare_run *run;

    save_with(timed("a", 1, NULL, 1), SAVING(.baseline = "old"));
    save_with(timed("a", 1, NULL, 2), SAVING(.baseline = "new", .replace = true));
    save_with(timed("b", 2, NULL, 3), SAVING(.baseline = "main"));
    assert_ok(tare_store_set_alias(store, "sort", "order"));
    assert_ok(tare_store_export(store, NULL, save_line, copy));
    assert_ok(tare_store_set_baseline(copy, "main", "a"));
    assert_ok(tare_store_export(store, NULL, save_line, copy));
    tare_store_close(store);
    store = copy;

    assert_listed(NULL, "a b");
    assert_near(time_of("old"), 1, 0);
    assert_near(time_of("new"), 2, 0);
    assert_near(time_of("main"), 2, 0);
    assert_ok(tare_store_aliases(&aliases, store));
    assert_string_equal(tare_map_get(aliases, "sort"), "order");
    assert_ok(tare_store_load(&run, store, "a"));
    assert_null(tare_map_key_at(tare_run_metadata(run), 0));
    tare_run_free(run);
}

TEST(a_store_that_is_upgraded_while_open_is_refused)
{
    tare_run *run = timed("a", 1, NULL, 1);
    sqlite3 *other;

    assert_int_equal(sqlite3_open(tare_store_get_paths(store)->database, &other), SQLITE_OK);
    assert_int_equal(sqlite3_exec(other, "PRAGMA user_version = 2", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(other);
    assert_fails(tare_store_save(NULL, store, run, NULL), TARE_ERR_FORMAT, "upgrade tare");
    tare_run_free(run);
}

static unsigned long steps_taken;

static int count_step(__attribute__((unused)) void *context)
{
    steps_taken++;
    return 0;
}

static int watch_connection(sqlite3 *connection)
{
    sqlite3_progress_handler(connection, 1, count_step, NULL);
    return SQLITE_OK;
}

/* Of SQLite's virtual machine, which unlike time are the same on every run. */
static unsigned long steps_to_check(void)
{
    tare_history *history;
    tare_store *watched;
    tare_run *run;

    sqlite3_auto_extension((void (*)(void))watch_connection);
    watched = create_store("deep/store");
    sqlite3_reset_auto_extension();
    steps_taken = 0;
    assert_ok(tare_store_load(&run, watched, "latest"));
    assert_ok(tare_store_history(&history, watched,
                                 QUERY(.branch = "main", .machine = "rare",
                                       .before = tare_run_get_info(run)->id, .last = 50)));
    assert_int_equal(tare_history_trend_at(history, 0)->count, 3);
    tare_history_free(history);
    tare_run_free(run);
    tare_store_close(watched);
    return steps_taken;
}

/* After the first three, each is on another branch or another CPU, and has a Point of its own. */
static void save_many(size_t from, size_t count)
{
    char id[16];

    assert_ok(tare_store_begin_batch(store));
    for (size_t i = from; i < from + count; i++) {
        tare_format(id, sizeof id, "%zu", i);
        tare_run *run = timed(id, 1, i < 3 || i % 2 ? "main" : "topic", 1);
        add(run, id, "time", 1);
        assert_ok(
            tare_map_set(tare_run_environment(run), "cpu", i < 3 || i % 2 == 0 ? "rare" : "usual"));
        save_with(run, NULL);
    }
    assert_ok(tare_store_end_batch(store));
}

TEST(a_check_does_no_more_work_in_a_larger_store)
{
    save_many(0, 30);
    unsigned long steps = steps_to_check();
    save_many(30, 300);
    assert_true(steps > 0);
    assert_int_equal(steps_to_check(), steps);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(every_field_of_a_run_comes_back),
        WITH_STORE(an_id_is_stored_once_and_replaced_only_on_request),
        WITH_STORE(a_batch_is_saved_at_its_end_without_its_failed_changes),
        WITH_STORE(words_find_runs),
        cmocka_unit_test(instants_allow_for_offsets_and_local_time),
        WITH_STORE(queries_choose_runs_in_order_of_time_and_then_of_saving),
        WITH_STORE(a_history_from_the_tables_is_the_one_that_the_runs_give),
        WITH_STORE(aliases_join_trends_and_never_form_a_cycle),
        WITH_STORE(configured_definitions_fill_in_and_never_override),
        WITH_STORE(pruning_goes_by_branch_and_spares_baselines),
        WITH_STORE(an_export_rebuilds_the_store),
    };
    const struct CMUnitTest of_sqlite[] = {
        WITH_STORE(a_store_that_is_upgraded_while_open_is_refused),
        WITH_STORE(a_check_does_no_more_work_in_a_larger_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) +
           (server() ? 0 : cmocka_run_group_tests(of_sqlite, NULL, NULL));
}
