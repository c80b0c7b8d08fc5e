/* Prints the nanoseconds of one clock_gettime, one checkpoint and one that is switched off, a line
 * for each round. Usage: timer_cost ROUNDS */
#include <stdio.h>
#include <stdlib.h>
#include <tare/tare.h>
#include <time.h>

enum {
    STEPS = 10000
};

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The barrier stands for the work between checkpoints, without which the compiler would merge
 * those that are switched off. */
static void check(bool succeeded)
{
    __asm__ volatile("" : : : "memory");
    if (!succeeded) {
        fprintf(stderr, "%s\n", tare_last_error());
        exit(1);
    }
}

/* Both loops make four calls a step and check each result, as a training loop would. */
static double clock_ns(void)
{
    struct timespec now;
    double begin_ns = now_ns();

    for (int step = 0; step < STEPS; step++) {
        check(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
        check(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
        check(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
        check(clock_gettime(CLOCK_MONOTONIC, &now) == 0);
    }
    return (now_ns() - begin_ns) / (4 * STEPS);
}

static double checkpoint_ns(tare_timer *timer, bool enabled)
{
    tare_timers_set_enabled(enabled);
    double begin_ns = now_ns();

    check(tare_timer_start(timer, NULL) == TARE_OK);
    for (int step = 0; step < STEPS; step++) {
        check(tare_timer_checkpoint(timer, "load the next batch", NULL) == TARE_OK);
        check(tare_timer_checkpoint(timer, "forward", NULL) == TARE_OK);
        check(tare_timer_checkpoint(timer, "backward", NULL) == TARE_OK);
        check(tare_timer_checkpoint(timer, "optimizer.step", NULL) == TARE_OK);
    }
    check(tare_timer_stop(NULL, timer, NULL, NULL) == TARE_OK);
    return (now_ns() - begin_ns) / (4 * STEPS);
}

int main(int count, char **words)
{
    tare_timer *timer;

    check(tare_timer_open(&timer, NULL) == TARE_OK);
    for (long rounds = count > 1 ? strtol(words[1], NULL, 10) : 1; rounds > 0; rounds--) {
        printf("%g", clock_ns());
        printf(" %g", checkpoint_ns(timer, true));
        printf(" %g\n", checkpoint_ns(timer, false));
    }
    tare_timer_close(timer);
    return 0;
}
