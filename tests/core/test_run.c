#include "support.h"

TEST(a_new_run_has_its_own_id_and_no_invented_facts)
{
    tare_run *first = new_run(), *second = new_run();
    const tare_run_info *info = tare_run_get_info(first);

    assert_int_equal(strspn(info->id, "0123456789abcdef"), 12);
    assert_string_not_equal(info->id, tare_run_get_info(second)->id);
    assert_true(!info->commit && !tare_run_job(first) && tare_run_gate(first) == TARE_GATE_NONE);
    tare_run_free(first);
    tare_run_free(second);
}

TEST(a_metric_is_either_known_or_unavailable)
{
    tare_run *run = new_run();
    tare_metric metric = TARE_METRIC_INIT;
    tare_point *point;

    assert_ok(tare_run_add_point(&point, run, "p", "s"));
    metric.name = "m";
    assert_ok(tare_point_set_metric(point, &metric));
    assert_true(!tare_point_metric(point, "m") && tare_map_get(tare_point_unavailable(point), "m"));
    assert_ok(tare_point_set_samples(point, "m", (double[]){1, 2, 3}, 3));
    assert_null(tare_map_get(tare_point_unavailable(point), "m"));
    assert_near(metric_of(run, 0, "m")->upper, 4.484137711719546, 1e-9);
    assert_ok(tare_point_set_metric(point, &metric));
    assert_null(tare_point_metric(point, "m"));
    tare_run_free(run);
}

TEST(a_record_can_be_replaced_by_an_edited_copy_of_itself)
{
    tare_run *run = new_run();
    tare_point *point;

    assert_ok(tare_run_add_point(&point, run, "p", "s"));
    assert_ok(tare_point_set_samples(point, "m", (double[]){1, 2, 3}, 3));
    tare_metric metric = *metric_of(run, 0, "m");
    metric.value = 7;
    assert_ok(tare_point_set_metric(point, &metric));
    assert_true(metric_of(run, 0, "m")->value == 7 && metric_of(run, 0, "m")->samples[2] == 3);

    tare_run_info info = *tare_run_get_info(run);
    info.branch = "main";
    assert_ok(tare_run_set_info(run, &info));
    assert_int_equal(strlen(tare_run_get_info(run)->id), 12);
    tare_run_free(run);
}

TEST(incomplete_records_are_refused)
{
    tare_run *run = new_run();
    tare_metric_def def = TARE_METRIC_DEF_INIT;
    tare_series series = {.size = sizeof series, .name = "rss", .unit = "B", .count = 3};
    tare_point *point;

    assert_fails(tare_run_add_point(&point, run, "p", NULL), TARE_ERR_ARGUMENT, "has no scenario");
    def.name = "t";
    assert_fails(tare_run_define_metric(run, &def), TARE_ERR_ARGUMENT, "has no unit");
    def.unit = "s";
    def.direction = (tare_direction)9;
    assert_fails(tare_run_define_metric(run, &def), TARE_ERR_ARGUMENT, "direction is 9");
    assert_ok(tare_run_add_point(&point, run, "p", "s"));
    assert_fails(tare_point_set_series(point, &series), TARE_ERR_ARGUMENT, "has no times");
    assert_fails(tare_point_add_event(NULL, NULL), TARE_ERR_ARGUMENT, "point is NULL");
    assert_int_equal(tare_run_point_count(run), 1);
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_run_has_its_own_id_and_no_invented_facts),
        cmocka_unit_test(a_metric_is_either_known_or_unavailable),
        cmocka_unit_test(a_record_can_be_replaced_by_an_edited_copy_of_itself),
        cmocka_unit_test(incomplete_records_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
