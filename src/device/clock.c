#include "device/clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/error.h"

static int64_t read_monotonic_ns(void *context)
{
    struct timespec now;

    (void)context;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

const tare_clock tare_host_clock = {"monotonic", read_monotonic_ns, NULL};

tare_status tare_clock_open_custom(tare_clock **out, const char *name,
                                   int64_t (*read_ns)(void *context), void *context)
{
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(name);
    TARE_REQUIRE(read_ns);

    size_t name_size = strlen(name) + 1;
    tare_clock *clock = malloc(sizeof *clock + name_size);
    if (!clock)
        return tare_fail_memory();
    *clock = (tare_clock){memcpy(clock + 1, name, name_size), read_ns, context};
    *out = clock;
    return TARE_OK;
}

void tare_clock_close(tare_clock *clock)
{
    free(clock);
}

double tare_clock_resolution_s(const tare_clock *clock)
{
    const int steps_wanted = 8, most_readings = 2000000;
    int64_t previous = tare_clock_read_ns(clock), smallest = INT64_MAX;
    int steps = 0;

    for (int i = 0; i < most_readings && steps < steps_wanted; i++) {
        int64_t now = tare_clock_read_ns(clock);
        if (now > previous) {
            steps++;
            smallest = now - previous < smallest ? now - previous : smallest;
        }
        previous = now;
    }
    /* A clock that only the workload advances is exact. */
    return steps ? (double)smallest * 1e-9 : 1e-9;
}
