/* What only a C caller can see. tests/command covers the rest through the command. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "support.h"

static const tare_measure_options twice = {.size = sizeof twice, .max_samples = 2};

TEST(a_large_caller_is_not_charged_to_the_command)
{
    const size_t size = 400 << 20;
    char *ballast = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tare_command command = TARE_COMMAND_INIT("true");
    tare_run *run = new_run();

    memset(ballast, 1, size);
    TARE_KEEP(ballast);
    assert_ok(tare_measure_command(run, &command, &twice));
    assert_near(metric_of(run, 0, "peak_rss_bytes")->value, 5e6, 4.9e6);
    tare_run_free(run);
    munmap(ballast, size);
}

TEST(a_host_that_ignores_signals_does_not_pass_that_on)
{
    tare_command command = TARE_COMMAND_INIT("kill -PIPE $$");
    tare_run *run = new_run();

    signal(SIGCHLD, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    assert_fails(tare_measure_command(run, &command, &twice), TARE_ERR_WORKLOAD, "signal 13");
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    tare_run_free(run);
}

static bool refuse(void *context, const tare_progress *progress)
{
    return context == progress;
}

TEST(stopping_ends_a_command_in_mid_run_and_leaves_no_child)
{
    tare_measure_options options = {.size = sizeof options, .progress = refuse};
    tare_command commands[] = {TARE_COMMAND_INIT("sleep 600"), TARE_COMMAND_INIT("sleep 601")};
    tare_run *run = new_run();

    assert_int_equal(tare_compare_commands(run, commands, 2, &options), TARE_ERR_INTERRUPTED);
    assert_int_equal(tare_point_get_info(tare_run_point_at(run, 1))->status, TARE_OUTCOME_SKIPPED);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    tare_run_free(run);
}

TEST(the_longest_line_runs_and_a_longer_one_is_refused)
{
    static char line[128 * 1024 + 1] = ":";
    tare_command command = TARE_COMMAND_INIT(line);
    tare_run *run = new_run();

    memset(line + 1, ' ', sizeof line - 3);
    assert_ok(tare_measure_command(run, &command, &twice));
    line[sizeof line - 2] = ' ';
    assert_fails(tare_measure_command(run, &command, &twice), TARE_ERR_ARGUMENT, "128 KiB");
    tare_run_free(run);
}

TEST(a_command_and_its_hooks_get_the_changed_environment)
{
    const char *line = "test \"$KEPT $CHANGED $ADDED ${REMOVED-gone}\" = 'a c d=e gone'";
    tare_command command = TARE_COMMAND_INIT(line), absent = TARE_COMMAND_INIT("true");
    tare_run *run = new_run();

    setenv("KEPT", "a", 1);
    setenv("CHANGED", "a", 1);
    setenv("REMOVED", "a", 1);
    command.prepare = line;
    command.environment = (const char *[]){"CHANGED=b", "ADDED=d=e", "REMOVED", "CHANGED=c", NULL};
    assert_ok(tare_measure_command(run, &command, &twice));
    assert_string_equal(getenv("CHANGED"), "a");
    absent.environment = (const char *[]){"PATH=/absent", NULL};
    assert_fails(tare_measure_command(run, &absent, &twice), TARE_ERR_WORKLOAD, "not found");
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_caller_is_not_charged_to_the_command),
        cmocka_unit_test(a_host_that_ignores_signals_does_not_pass_that_on),
        cmocka_unit_test(stopping_ends_a_command_in_mid_run_and_leaves_no_child),
        cmocka_unit_test(the_longest_line_runs_and_a_longer_one_is_refused),
        cmocka_unit_test(a_command_and_its_hooks_get_the_changed_environment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
