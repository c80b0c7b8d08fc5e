#include "support.h"

#define HEADER                                                                                 \
    "run,timestamp,commit,branch,name,scenario,tags,status,metric,value,unit,direction,lower," \
    "upper,n,stddev\n"
#define SOURCE "r1,2026-01-02T03:04:05Z,abc,,"

static tare_run *run_with(tare_point **point, const char *name)
{
    tare_run_info info = {sizeof info, "r1", "2026-01-02T03:04:05Z", "abc", NULL};
    tare_metric_def def = {
        .size = sizeof def, .name = "time", .unit = "ms", .direction = TARE_DIRECTION_LOWER};
    tare_run *run = new_run();

    assert_ok(tare_run_set_info(run, &info));
    assert_ok(tare_run_define_metric(run, &def));
    assert_ok(tare_run_add_point(point, run, name, "s"));
    return run;
}

static tare_run *varied_run(void)
{
    tare_metric time = {sizeof time, "time", 0.1 + 0.2, 0.25, 0.5, 0.95, 1e-7, 12, NULL, NULL, 0};
    tare_point_info failure = {sizeof failure, "a|b", "s", TARE_OUTCOME_FAILED, "<crash>"};
    tare_point *point;
    tare_run *run = run_with(&point, "sort");

    assert_ok(tare_map_set(tare_point_tags(point), "k", "v"));
    assert_ok(tare_point_set_metric(point, &time));
    assert_ok(tare_map_set(tare_point_unavailable(point), "energy", "no sensor"));
    assert_ok(tare_run_add_point(&point, run, "a|b", "s"));
    assert_ok(tare_point_set_metric(point, &time));
    assert_ok(tare_point_set_info(point, &failure));
    return run;
}

TEST(csv_has_a_row_for_every_value_and_every_absence)
{
    tare_run *run = varied_run();
    char *text;

    assert_ok(tare_run_to_csv(&text, run, true));
    assert_string_equal(text,
                        HEADER SOURCE "sort,s,\"{\"\"k\"\": \"\"v\"\"}\",ok,time,"
                                      "0.30000000000000004,ms,lower,0.25,0.5,12,1e-07\n" SOURCE
                                      "sort,s,\"{\"\"k\"\": \"\"v\"\"}\",ok,energy,,,,,,,\n" SOURCE
                                      "a|b,s,{},failed,,,,,,,,\n");
    tare_free(text);
    tare_run_free(run);
}

TEST(csv_text_stays_text)
{
    static const char *const cases[][2] = {
        {"=1+1", "'=1+1"},      {"+x", "'+x"},          {"-O2", "'-O2"},     {"@SUM", "'@SUM"},
        {"'a", "''a"},          {" =1", "\"' =1\""},    {"\tx", "\"'\tx\""}, {"a;=1", "\"a;=1\""},
        {"a\"b", "\"a\"\"b\""}, {"a\nb,", "\"a\nb,\""}, {"a-b=c", "a-b=c"}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        tare_point *point;
        tare_run *run = run_with(&point, cases[i][0]);
        char *text;

        assert_ok(tare_run_to_csv(&text, run, false));
        assert_memory_equal(text + strlen(SOURCE), cases[i][1], strlen(cases[i][1]));
        assert_string_equal(text + strlen(SOURCE) + strlen(cases[i][1]), ",s,{},ok,,,,,,,,\n");
        tare_free(text);
        tare_run_free(run);
    }
}

TEST(markdown_scales_units_and_escapes_text)
{
    tare_run *run = varied_run();
    char *text;

    assert_ok(tare_run_to_markdown(&text, run));
    assert_contains(text, "| sort \\[k=v\\] | time | 300.0 µs | 250.0 µs to 500.0 µs | 12 |  |\n");
    assert_contains(text, "| energy | unavailable |  |  | no sensor |\n");
    assert_contains(text, "| a\\|b (s) |  | failed |  |  | \\<crash\\> |\n");
    tare_free(text);
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_a_row_for_every_value_and_every_absence),
        cmocka_unit_test(csv_text_stays_text),
        cmocka_unit_test(markdown_scales_units_and_escapes_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
