/* The host, and a custom clock, which takes the path that the host does without a counter. */
#include <time.h>

#include "platform/device/clock.h"
#include "workbench.h"

double now_s(void)
{
    return (double)tare_read_monotonic_ns(NULL) * 1e-9;
}

void sleep_s(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};

    while (nanosleep(&left, &left) != 0)
        continue;
}

/* The number of a piece of work is its length in microseconds. */
static size_t work(void *stream, double seconds)
{
    (void)stream;
    sleep_s(seconds);
    return (size_t)(seconds * 1e6);
}

static double length_s(size_t number)
{
    return (double)number * 1e-6;
}

static tare_status open_host(tare_clock **out)
{
    return tare_clock_open(out, "cpu", NULL);
}

static tare_status open_custom(tare_clock **out)
{
    return tare_clock_open_custom(out, "custom", tare_read_monotonic_ns, NULL);
}

const workbench host_workbench = {"host", open_host, work, length_s, .many_checkpoints = 1000000};
const workbench custom_workbench = {"custom", open_custom, work, length_s,
                                    .many_checkpoints = 1000000};
