/* A watch's handlers and its feed. Times are real here, so only order and counts are asserted. */
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static tare_watch *watch;

static int set_up(__attribute__((unused)) void **state)
{
    tare_watch_options options = {sizeof options, .queue_length = 4, .patience_s = 60};

    return tare_watch_open(&watch, &options) != TARE_OK;
}

static int tear_down(__attribute__((unused)) void **state)
{
    tare_watch_close(watch);
    return 0;
}

static tare_gauge gauge_named(const char *name)
{
    tare_gauge gauge = TARE_GAUGE_INIT;

    for (size_t i = 0; tare_watch_gauge_at(&gauge, watch, i) && strcmp(gauge.name, name) != 0; i++)
        continue;
    assert_string_equal(gauge.name, name);
    return gauge;
}

static void assert_warns(const char *part)
{
    char *warnings;

    assert_ok(tare_watch_warnings(&warnings, watch));
    assert_contains(warnings, part);
    tare_free(warnings);
}

static sem_t entered, released;
static atomic_int last_state;

static int hang_then_fail(__attribute__((unused)) void *context, const tare_alert *alert)
{
    sem_post(&entered);
    sem_wait(&released);
    sem_post(&released);
    last_state = alert->state;
    return 7;
}

TEST(a_stuck_handler_stops_neither_the_sampling_nor_the_feed)
{
    tare_watch_counts counts = TARE_WATCH_COUNTS_INIT;

    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);
    assert_ok(tare_watch_add_handler(watch, hang_then_fail, NULL));
    assert_ok(tare_watch_parse_rule(watch, "loss > 1 for 0s"));
    assert_ok(tare_watch_start(
        watch, &(tare_monitor_options){sizeof(tare_monitor_options), .interval_s = 0.001}));
    assert_ok(tare_watch_feed(watch, "loss", 2));
    sem_wait(&entered);
    for (int i = 0; i < 5 * 500; i++)
        assert_ok(tare_watch_feed(watch, "loss", i % 500 == 0 ? 2 : 0));
    for (size_t before = gauge_named("memory").readings;
         gauge_named("memory").readings < before + 5;)
        usleep(1000);

    sem_post(&released);
    assert_ok(tare_watch_stop(watch));
    assert_ok(tare_watch_count(&counts, watch));
    assert_int_equal(counts.alerts, 10);
    assert_int_equal(counts.failed, 5);
    assert_int_equal(counts.dropped, 5);
    assert_int_equal(last_state, TARE_ALERT_RECOVERED);
    assert_warns("the callback returned 7");
}

TEST(fed_text_may_arrive_in_any_pieces)
{
    static const char text[] = "loss=0.5, tokens/s 12\n# a remark\n\nloss oops\nloss 1e-2\r\n";

    for (size_t i = 0; i < strlen(text); i += 5)
        assert_ok(tare_watch_feed_text(watch, text + i, strnlen(text + i, 5)));
    assert_near(gauge_named("tokens/s").latest, 12, 0);
    assert_near(gauge_named("loss").mean, 0.255, 1e-12);
    assert_warns("1 fed line could not be read, beginning with line 4: expected a number");
}

TEST(names_are_checked)
{
    assert_fails(tare_watch_parse_rule(watch, "througput < 1"), TARE_ERR_ARGUMENT,
                 "unknown metric");
    assert_fails(tare_watch_parse_rule(watch, "loss > 50%"), TARE_ERR_ARGUMENT, "no ceiling");
    assert_fails(tare_watch_feed(watch, "a b", 1), TARE_ERR_ARGUMENT, "not a metric's name");
    assert_ok(tare_watch_parse_rule(watch, "throughput < 1"));
    assert_ok(tare_watch_start(watch, NULL));
    assert_fails(tare_watch_feed(watch, "memory", 1), TARE_ERR_ARGUMENT, "that tare samples");
    assert_ok(tare_watch_stop(watch));
    assert_warns("throughput has a rule, but was never fed");
}

TEST(a_forked_child_can_let_go_of_a_running_watch)
{
    int status;

    assert_ok(tare_watch_start(
        watch, &(tare_monitor_options){sizeof(tare_monitor_options), .interval_s = 0.001}));
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            bool refused = tare_watch_feed(watch, "loss", 1) == TARE_ERR_ARGUMENT;
            tare_watch_stop(watch);
            tare_watch_close(watch);
            _exit(!refused);
        }
        waitpid(child, &status, 0);
        assert_int_equal(status, 0);
    }
    assert_ok(tare_watch_stop(watch));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_stuck_handler_stops_neither_the_sampling_nor_the_feed,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(fed_text_may_arrive_in_any_pieces, set_up, tear_down),
        cmocka_unit_test_setup_teardown(names_are_checked, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_forked_child_can_let_go_of_a_running_watch, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
