#include <locale.h>
#include <stdio.h>

#include "core/base/file.h"
#include "core/base/random.h"
#include "support.h"

#define HEAD "{\"id\": \"a\", \"timestamp\": \"2026-03-01T09:00:00+0100\""
#define WITH_POINT(members) \
    HEAD ", \"points\": [{\"name\": \"p\", \"scenario\": \"s\", " members "}]}"

static tare_run *parse(const char *text)
{
    tare_run *run;

    assert_ok(tare_run_from_json(&run, text, strlen(text), "test.json"));
    return run;
}

/* Frees the Run, and returns what reading its JSON gives. */
static tare_run *round_trip(tare_run *run)
{
    char *text;

    assert_ok(tare_run_to_json(&text, run));
    tare_run_free(run);
    run = parse(text);
    tare_free(text);
    return run;
}

TEST(the_version_1_fixture_opens_whole)
{
    tare_buffer original = {0};
    tare_run *run;
    char *rewritten;

    assert_ok(tare_file_read(&original, FIXTURES "/run-v1.json", 1 << 20));
    assert_ok(tare_run_load(&run, FIXTURES "/run-v1.json"));
    assert_ok(tare_run_to_json(&rewritten, run));
    assert_string_equal(rewritten, original.text);
    assert_int_equal(metric_of(run, 0, "time")->blocks[5], 1);
    assert_true(isnan(tare_point_series_at(tare_run_point_at(run, 0), 0)->values[1]));
    assert_int_equal(tare_run_job(run)->rank_count, 4);
    assert_int_equal(tare_run_gate(run), TARE_GATE_FAILED);
    tare_free(rewritten);
    tare_buffer_clear(&original);
    tare_run_free(run);
}

static void check_doubles_round_trip(void)
{
    static double samples[5000] = {0.1,  -0.0,   5e-324,   1.7976931348623157e308,
                                   1e22, 0x1p64, 1234567.5};
    tare_metric metric = {
        .size = sizeof metric, .name = "m", .samples = samples, .sample_count = COUNT(samples)};
    tare_random random = {1};
    tare_run *run = new_run();
    tare_point *point;

    for (size_t i = 7; i < COUNT(samples); i += isfinite(samples[i]) != 0) {
        uint64_t bits = tare_random_next(&random);
        memcpy(&samples[i], &bits, sizeof bits);
    }
    assert_ok(tare_run_add_point(&point, run, "p", "s"));
    assert_ok(tare_point_set_metric(point, &metric));
    run = round_trip(run);
    assert_memory_equal(metric_of(run, 0, "m")->samples, samples, sizeof samples);
    tare_run_free(run);
}

TEST(doubles_round_trip_exactly)
{
    check_doubles_round_trip();
}

TEST(doubles_round_trip_under_a_decimal_comma)
{
    char shown[8];

    /* Only for this call: while LOCPATH is set, glibc's newlocale leaks. */
    const char *folder = getenv("TARE_LOCALES");
    setenv("LOCPATH", folder ? folder : "", 1);
    bool found = setlocale(LC_NUMERIC, "de_DE.UTF-8") != NULL;
    unsetenv("LOCPATH");
    if (!found) {
        print_message("skipped: there is no de_DE.UTF-8 locale; scripts/test makes one\n");
        skip();
    }
    check_doubles_round_trip();
    snprintf(shown, sizeof shown, "%.1f", 1.5);
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(shown, "1,5");
}

TEST(what_is_not_finite_stays_unknown)
{
    tare_run *run = round_trip(parse(WITH_POINT(
        "\"metrics\": {\"a\": {\"value\": NaN}, \"b\": {\"value\": -inf}, \"c\": {\"value\": null},"
        "\"d\": {\"value\": 1, \"upper\": Infinity, \"samples\": [1, -nan, 3], \"blocks\": [0, 1, "
        "2]}}")));
    const tare_point *point = tare_run_point_at(run, 0);
    const tare_metric *kept = tare_point_metric_at(point, 0);

    assert_true(strcmp(kept->name, "d") == 0 && !tare_point_metric_at(point, 1));
    assert_true(isnan(kept->upper) && kept->sample_count == 2 && kept->blocks[1] == 2);
    assert_contains(tare_map_get(tare_point_unavailable(point), "a"), "not a number");
    assert_contains(tare_map_get(tare_point_unavailable(point), "b"), "infinite");
    assert_contains(tare_point_warning_at(point, 0), "Left out 1 of the samples of d");
    tare_run_free(run);
}

TEST(integers_keep_their_digits_or_become_doubles)
{
    tare_run *run =
        round_trip(parse("\xef\xbb\xbf" HEAD ", \"metadata\": {\"seed\": 18446744073709551615,"
                         "\"flops\": 100000000000000000000, \"text\": \"-nan \\\\u0000\"}}\r\n"));

    assert_string_equal(tare_map_get(tare_run_metadata(run), "seed"), "18446744073709551615");
    assert_string_equal(tare_map_get(tare_run_metadata(run), "flops"), "1e+20");
    assert_string_equal(tare_map_get(tare_run_metadata(run), "text"), "-nan \\u0000");
    tare_run_free(run);
}

TEST(any_text_is_written_as_valid_json)
{
    tare_run *run = new_run();
    tare_point *point;

    assert_ok(tare_run_add_point(&point, run, "\"\\\n\x1b é \xff", "s"));
    run = round_trip(run);
    assert_string_equal(tare_point_get_info(tare_run_point_at(run, 0))->name,
                        "\"\\\n\x1b é \uFFFD");
    tare_run_free(run);
}

TEST(errors_name_the_file_the_place_and_the_cause)
{
    static const char *const cases[][2] = {
        {" \n", "test.json: it is empty"},
        {"{\n  \"id\" 1}", "test.json: line 2, column 8: "},
        {HEAD ", \"points\": [", "is it truncated?"},
        {HEAD "} {}", "text after the end"},
        {"{\"id\": \"\xc0\xaf\"}", "line 1, column 9: not valid UTF-8"},
        {"{\"id\": \"a\\u0000\"}", "zero character"},
        {"{'id': 1}", "column 2: unexpected character"},
        {"\xff\xfe{", "UTF-16"},
        {"[]", "top level: expected an object, found an array"},
        {"{\"id\": \"a\"}", "the run has no \"timestamp\""},
        {"{\"id\": \"a\", \"timestamp\": \"yesterday\"}", "'yesterday' is not of the form"},
        {"{\"format_version\": 2}", "upgrade tare"},
        {HEAD ", \"job\": {\"id\": \"j\", \"rank\": 2, \"size\": 2}}",
         "job: a job of size 2 has no rank 2"},
        {HEAD ", \"metric_defs\": {\"t\": {\"unit\": \"s\", \"direction\": \"down\"}}}",
         "metric_defs.t.direction: 'down' is not one of info, lower, higher"},
        {WITH_POINT("\"metrics\": {\"t\": {\"value\": \"1\"}}"),
         "points[0].metrics.t.value: expected a number, found text"},
        {WITH_POINT("\"metrics\": {\"t\": {\"value\": 1, \"n\": -1}}"),
         "t.n: expected a whole number"},
        {WITH_POINT("\"metrics\": {\"t\": {\"value\": 1, \"samples\": [1], \"blocks\": []}}"),
         "t.blocks: expected 1 items"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        tare_run *run;
        assert_fails(tare_run_from_json(&run, cases[i][0], strlen(cases[i][0]), "test.json"),
                     TARE_ERR_FORMAT, cases[i][1]);
        assert_null(run);
    }
}

TEST(metadata_that_can_be_set_can_be_read_back)
{
    tare_run *run = new_run();
    size_t depth = 1;

    for (;; depth++) {
        char nested[1024] = "";
        memset(nested, '[', depth);
        memset(nested + depth, ']', depth);
        if (tare_map_set_json(tare_run_metadata(run), "deep", nested) != TARE_OK)
            break;
    }
    assert_contains(tare_last_error(), "nested deeper than the limit");
    assert_in_range(depth, 98, 101);
    run = round_trip(run);
    assert_int_equal(strlen(tare_map_get(tare_run_metadata(run), "deep")), 2 * (depth - 1));
    tare_run_free(run);
}

TEST(a_copy_has_every_field_and_outlives_its_source)
{
    tare_run *run, *copy;
    char *expected, *text;

    assert_ok(tare_run_load(&run, FIXTURES "/run-v1.json"));
    assert_ok(tare_run_to_json(&expected, run));
    assert_ok(tare_run_copy(&copy, run));
    tare_run_free(run);
    assert_ok(tare_run_to_json(&text, copy));
    assert_string_equal(text, expected);
    tare_free(expected);
    tare_free(text);
    tare_run_free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_has_every_field_and_outlives_its_source),
        cmocka_unit_test(the_version_1_fixture_opens_whole),
        cmocka_unit_test(doubles_round_trip_exactly),
        cmocka_unit_test(doubles_round_trip_under_a_decimal_comma),
        cmocka_unit_test(what_is_not_finite_stays_unknown),
        cmocka_unit_test(integers_keep_their_digits_or_become_doubles),
        cmocka_unit_test(any_text_is_written_as_valid_json),
        cmocka_unit_test(errors_name_the_file_the_place_and_the_cause),
        cmocka_unit_test(metadata_that_can_be_set_can_be_read_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
