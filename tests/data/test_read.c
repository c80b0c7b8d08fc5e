/* Truncated files, folders, histories, options and merging. */
#include <stdio.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "support.h"

#define RUN(id, day, value)                              \
    "{\"id\": \"" id "\", \"timestamp\": \"2026-01-" day \
    "+00:00\", \"points\": [{\"name\": \"a\", "          \
    "\"scenario\": \"s\", \"metrics\": {\"loss\": {\"value\": " value "}}}]}\n"

static char folder[] = "/tmp/tare-read-XXXXXX";

/* The path is valid until the next call. With no content, makes a folder. */
static const char *put(const char *name, const char *content)
{
    static char path[200];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (content)
        assert_ok(tare_file_replace(path, content, strlen(content)));
    else
        mkdir(path, 0700);
    return path;
}

static tare_run *parse(const char *text, const tare_read_options *options)
{
    tare_run *run;

    assert_ok(tare_run_parse(&run, text, strlen(text), NULL, options));
    return run;
}

static bool has_warning(const tare_run *run, const char *part)
{
    for (size_t i = 0; tare_run_warning_at(run, i); i++) {
        if (strstr(tare_run_warning_at(run, i), part))
            return true;
    }
    return false;
}

/* What a cut leaves must be the whole's first Points, and the start of their samples. */
static void assert_is_start_of(const tare_run *part, const tare_run *whole)
{
    assert_true(tare_run_point_count(part) <= tare_run_point_count(whole));
    for (size_t i = 0; i < tare_run_point_count(part); i++) {
        const tare_metric *time = tare_point_metric(tare_run_point_at(part, i), "time");
        if (time && time->samples && metric_of(whole, i, "time")->samples)
            assert_memory_equal(time->samples, metric_of(whole, i, "time")->samples,
                                time->sample_count * sizeof(double));
    }
}

/* A table's last cell, and JSON lines at a line's end, can be cut with no trace. */
static void cut_everywhere(const char *path, bool always_shows)
{
    tare_buffer text = {0};
    bool has_opened = false;

    assert_ok(tare_file_read(&text, path, 1 << 20));
    tare_run *whole = parse(text.text, NULL), *part;
    for (size_t length = 1; length + 3 < text.length; length += 1 + text.length / 1500) {
        if (tare_run_parse(&part, text.text, length, path, NULL) != TARE_OK) {
            if (has_opened)
                fail_msg("at %zu bytes: %s", length, tare_last_error());
            continue;
        }
        has_opened |= tare_run_point_count(part) > 1;
        assert_is_start_of(part, whole);
        assert_true(!always_shows || has_warning(part, "truncated"));
        if (has_warning(part, "truncated"))
            assert_string_not_equal(tare_run_get_info(part)->id, tare_run_get_info(whole)->id);
        tare_run_free(part);
    }
    assert_true(has_opened);
    tare_run_free(whole);
    tare_buffer_clear(&text);
}

TEST(a_file_cut_anywhere_gives_its_complete_rows)
{
    cut_everywhere(FIXTURES "/run-v1.json", true);
    cut_everywhere(FIXTURES "/formats/google.json", true);
    cut_everywhere(FIXTURES "/formats/hyperfine.json", true);
    cut_everywhere(FIXTURES "/formats/pytest.json", true);
    cut_everywhere(FIXTURES "/formats/nvbench.json", true);
    cut_everywhere(FIXTURES "/formats/llama.jsonl", false);
    cut_everywhere(FIXTURES "/formats/google.csv", false);
    cut_everywhere(FIXTURES "/formats/go.txt", false);
    cut_everywhere(FIXTURES "/formats/wide.csv", false);
}

TEST(a_cut_line_is_left_out_with_a_warning)
{
    static const char *const texts[] = {
        "BenchmarkA 1 2 ns/op\nBenchmarkB 1 3 ns/o", "goos: linux\nBenchmarkA 1 2 ns/op\n",
        "name,time_s,loss\na,1,2\nb,1", "{\"avg_ns\": 1, \"n_prompt\": 1}\n{\"avg_ns\": 1"};

    for (size_t i = 0; i < COUNT(texts); i++) {
        tare_run *run = parse(texts[i], NULL);
        assert_int_equal(tare_run_point_count(run), 1);
        assert_true(has_warning(run, "truncated"));
        tare_run_free(run);
    }
}

TEST(options_settle_a_table)
{
    const char *text = "name;time;tile\na;1,500;8\n", *columns[] = {"time (ms)", "tile (tag)"};
    tare_read_options options = {sizeof options, "csv", ',', columns, COUNT(columns)};
    tare_run *run = parse(text, &options);

    assert_near(metric_of(run, 0, "time")->value, 0.0015, 1e-18);
    assert_string_equal(tare_map_get(tare_point_tags(tare_run_point_at(run, 0)), "tile"), "8");
    tare_run_free(run);
    options.format = "nvbench";
    assert_fails(tare_run_parse(&run, text, strlen(text), "a.csv", &options), TARE_ERR_FORMAT,
                 "a.csv: it is not in the format 'nvbench'");
    options.format = "excel";
    assert_fails(tare_run_parse(&run, text, strlen(text), NULL, &options), TARE_ERR_ARGUMENT,
                 "not one of tare, calibrax");
}

TEST(an_exported_table_reads_back)
{
    tare_buffer text = {0};
    char *exported;

    assert_ok(tare_file_read(&text, FIXTURES "/formats/long.csv", 1 << 20));
    tare_run *run = parse(text.text, NULL);
    assert_string_equal(tare_point_get_info(tare_run_point_at(run, 0))->name, "=sum");
    assert_ok(tare_run_to_csv(&exported, run, true));
    assert_string_equal(exported, text.text);
    tare_free(exported);
    tare_run_free(run);
    tare_buffer_clear(&text);
}

static tare_status list_found(void *list, const tare_found_run *found)
{
    const tare_metric_def *def = tare_run_metric_def(found->run, "loss");

    tare_buffer_printf(list, "%s%s%s ", found->run ? tare_run_get_info(found->run)->id : "error",
                       found->is_baseline ? "*" : "", def && def->direction ? "<" : "");
    return TARE_OK;
}

static void assert_finds(const char *path, const char *expected)
{
    tare_buffer list = {0};

    assert_ok(tare_runs_load(path, NULL, list_found, &list));
    assert_string_equal(list.text, expected);
    tare_buffer_clear(&list);
}

TEST(a_calibrax_store_is_read_past_a_bad_file)
{
    put("store", NULL);
    put("store/runs", NULL);
    put("store/baselines", NULL);
    put("store/config.json",
        "{\"metric_defs\": {\"loss\": {\"unit\": \"\", \"direction\": \"lower\"}}}");
    put("store/runs/a.json", RUN("a", "02T00:00:00", "2"));
    put("store/runs/b.json", "{oops");
    put("store/runs/c.json", RUN("c", "01T00:00:00", "1"));
    put("store/baselines/main.json", RUN("c", "01T00:00:00", "1"));
    assert_finds(put("store", NULL), "a< error c*< ");
    put("store/baselines/main.json", RUN("gone", "03T00:00:00", "3"));
    assert_finds(put("store", NULL), "a< error c< gone*< ");

    tare_history *history;
    char *warnings;
    assert_ok(tare_history_load_with(&history, &warnings, put("store", NULL), NULL));
    assert_contains(warnings, "runs/b.json: ");
    assert_memory_equal(tare_history_trend_at(history, 0)->values, ((double[]){1, 2, 3}),
                        3 * sizeof(double));
    tare_history_free(history);
    tare_free(warnings);
}

static tare_status refuse(void *calls, const tare_found_run *found)
{
    (void)found;
    ++*(int *)calls;
    return TARE_ERR_SYSTEM;
}

TEST(a_file_may_hold_several_runs)
{
    const char *path = put("lines", RUN("x", "02T00:00:00", "2") RUN("y", "01T00:00:00", "1"));
    int calls = 0;

    assert_finds(path, "x y ");
    assert_int_equal(tare_runs_load(path, NULL, refuse, &calls), TARE_ERR_SYSTEM);
    assert_int_equal(calls, 1);
}

TEST(a_run_of_a_growing_table_keeps_its_id)
{
    tare_buffer list = {0};
    tare_run *alone = parse("commit,name,time_s\nc1,a,1\n", NULL);

    assert_ok(tare_runs_load(put("grown", "commit;name;time_s\nc1;a;1\nc2;a;1\n"), NULL, list_found,
                             &list));
    assert_memory_equal(list.text, tare_run_get_info(alone)->id, 12);
    assert_memory_not_equal(list.text, list.text + 13, 12);
    tare_run_free(alone);
    tare_buffer_clear(&list);
}

TEST(each_column_of_a_series_is_a_trend_oldest_first)
{
    tare_history *history;

    assert_ok(tare_history_load(&history, FIXTURES "/formats/series.csv"));
    const tare_trend *latency = tare_history_trend_at(history, 0);
    assert_string_equal(latency->name, "latency");
    assert_int_equal(latency->direction, TARE_DIRECTION_LOWER);
    assert_int_equal(latency->count, 2);
    assert_near(latency->values[0], 1.20025, 1e-12);
    assert_string_equal(tare_history_run_at(history, latency->runs[1])->commit, "ccc");
    assert_int_equal(tare_history_trend_at(history, 1)->count, 3);
    tare_history_free(history);
}

TEST(histories_of_other_layouts)
{
    static const char *const texts[] = {
        "index,value\n0,1.5\n1,2\n",
        "value\n1,5\n2\n",
        "time,value\n10,1.5\n20,2\n",
        "index;value\n1;2\n0;1,5\n",
        "date,name,loss\n2026-01-02,a,2\n2026-01-01,a,1.5\n",
        "date,model,loss\n2026-01-01,a,1.5\n2026-01-01,b,9\n2026-01-02,a,2\n"};

    for (size_t i = 0; i < COUNT(texts); i++) {
        tare_history *history;
        assert_ok(tare_history_load(&history, put("series", texts[i])));
        assert_int_equal(tare_history_trend_at(history, 0)->count, 2);
        assert_memory_equal(tare_history_trend_at(history, 0)->values, ((double[]){1.5, 2}),
                            2 * sizeof(double));
        tare_history_free(history);
    }
}

static tare_run *repeated(const char *line, size_t times)
{
    tare_buffer text = {0};

    tare_buffer_repeat(&text, line, times);
    tare_run *run = parse(text.text, NULL);
    tare_buffer_clear(&text);
    return run;
}

TEST(merging_ten_and_twenty_repetitions_gives_thirty)
{
    tare_run *a = repeated("BenchmarkA 9 1 sec/op\nBenchmarkB 9 1 sec/op\n", 10), *merged;
    tare_run *b = repeated("BenchmarkA 9 4 sec/op\n--- FAIL: BenchmarkB\n", 20);

    assert_ok(tare_run_merge(&merged, (const tare_run *[]){a, b}, 2));
    const tare_metric *time = metric_of(merged, 0, "time");
    assert_int_equal(time->n, 30);
    assert_near(time->value, 3, 1e-12);
    assert_near(time->stddev, sqrt(60.0 / 29), 1e-12);
    assert_true(time->blocks[9] == 0 && time->blocks[10] == 1);
    assert_contains(tare_map_get(tare_run_metadata(merged), "merged_from"),
                    tare_run_get_info(b)->id);
    assert_int_equal(tare_point_get_info(tare_run_point_at(merged, 1))->status,
                     TARE_OUTCOME_FAILED);
    assert_null(tare_point_metric_at(tare_run_point_at(merged, 1), 0));
    tare_run_free(merged);
    tare_run_free(a);
    tare_run_free(b);
}

TEST(merging_converts_units_and_refuses_time_against_bytes)
{
    tare_run *a = parse("name,cost (s)\na,1\n", NULL), *b = parse("name,cost (s)\na,3000\n", NULL),
             *merged;
    tare_metric_def def = *tare_run_metric_def(a, "cost");

    def.unit = "ms";
    assert_ok(tare_run_define_metric(b, &def));
    assert_ok(tare_run_merge(&merged, (const tare_run *[]){a, b}, 2));
    assert_near(metric_of(merged, 0, "cost")->value, 2, 1e-12);
    tare_run_free(merged);
    def.unit = "B";
    assert_ok(tare_run_define_metric(b, &def));
    assert_fails(tare_run_merge(&merged, (const tare_run *[]){a, b}, 2), TARE_ERR_ARGUMENT,
                 "cannot merge cost in 's' with cost in 'B'");
    tare_run_free(a);
    tare_run_free(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_cut_anywhere_gives_its_complete_rows),
        cmocka_unit_test(a_cut_line_is_left_out_with_a_warning),
        cmocka_unit_test(options_settle_a_table),
        cmocka_unit_test(an_exported_table_reads_back),
        cmocka_unit_test(a_calibrax_store_is_read_past_a_bad_file),
        cmocka_unit_test(a_file_may_hold_several_runs),
        cmocka_unit_test(a_run_of_a_growing_table_keeps_its_id),
        cmocka_unit_test(each_column_of_a_series_is_a_trend_oldest_first),
        cmocka_unit_test(histories_of_other_layouts),
        cmocka_unit_test(merging_ten_and_twenty_repetitions_gives_thirty),
        cmocka_unit_test(merging_converts_units_and_refuses_time_against_bytes),
    };

    if (!mkdtemp(folder))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return remove_folder(folder) != 0 || failures > 0;
}
