/* The system's clocks, for pacing and deadlines. What is measured has a tare_clock. */
#ifndef TARE_CORE_BASE_SECONDS_H
#define TARE_CORE_BASE_SECONDS_H

#include <math.h>
#include <time.h>

/* NaN if there is no such clock, as for a process that is gone. */
static inline double tare_seconds(clockid_t clock)
{
    struct timespec time;

    return clock_gettime(clock, &time) == 0 ? (double)time.tv_sec + 1e-9 * (double)time.tv_nsec
                                            : NAN;
}

static inline double tare_now_s(void)
{
    return tare_seconds(CLOCK_MONOTONIC);
}

static inline struct timespec tare_timespec_of(double seconds)
{
    return (struct timespec){(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
}

/* A signal does not cut it short. */
static inline void tare_sleep(double seconds)
{
    struct timespec left = tare_timespec_of(seconds);

    while (nanosleep(&left, &left) != 0)
        continue;
}

#endif
