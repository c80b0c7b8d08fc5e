/* The one part of timing a function that needs the real scheduler. */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

static double read_s(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* A millisecond of CPU time, and then a nap of as many microseconds as `context` holds. */
static int compute(void *context)
{
    for (double end_s = read_s(CLOCK_THREAD_CPUTIME_ID) + 1e-3;
         read_s(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        continue;
    return *(useconds_t *)context ? usleep(*(useconds_t *)context) : 0;
}

/* Measures while another process fights for the same CPU. Gives the time that this took. */
static double measure_beside_a_hog(tare_run *run, useconds_t nap_us)
{
    tare_measure_options options = {
        .size = sizeof options, .min_samples = 200, .max_samples = 200, .warmup = 5};
    tare_function function = TARE_FUNCTION_INIT("f", compute, &nap_us);
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    pid_t hog = fork();
    assert_true(hog >= 0);
    if (hog == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (;;)
            compute(&(useconds_t){0});
    }

    double begin_s = read_s(CLOCK_MONOTONIC);
    tare_status status = tare_measure_function(run, &function, &options);
    double took_s = read_s(CLOCK_MONOTONIC) - begin_s;
    kill(hog, SIGKILL);
    waitpid(hog, NULL, 0);
    assert_ok(status);
    return took_s;
}

TEST(waiting_for_the_cpu_is_not_the_functions_time)
{
    tare_run *run = new_run();
    double took_s = measure_beside_a_hog(run, 0);

    assert_true(metric_of(run, 0, "preempted_samples")->value > 0);
    assert_true(metric_of(run, 0, "time")->value > 0.99e-3);
    assert_true(200 * metric_of(run, 0, "time")->value < 0.9 * took_s);
    tare_run_free(run);
}

TEST(but_sleeping_is)
{
    tare_run *run = new_run();

    measure_beside_a_hog(run, 3000);
    assert_true(metric_of(run, 0, "time")->value > 3.9e-3);
    tare_run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_for_the_cpu_is_not_the_functions_time),
        cmocka_unit_test(but_sleeping_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
