/* Clocks on the host, whose stamps are reached at once. */
#include "platform/device/clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/error.h"

int64_t tare_read_monotonic_ns(void *unused)
{
    struct timespec now;

    (void)unused;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static tare_status record(tare_clock *clock, tare_stamp *stamp, void *stream)
{
    (void)stream;
    stamp->ns = tare_clock_read_ns(clock);
    return TARE_OK;
}

static tare_status wait_for(tare_clock *clock, tare_stamp stamp)
{
    (void)clock;
    (void)stamp;
    return TARE_OK;
}

static tare_status reached(bool *out, tare_clock *clock, tare_stamp stamp)
{
    *out = true;
    return wait_for(clock, stamp);
}

static tare_status elapsed(int64_t *out_ns, tare_clock *clock, tare_stamp from, tare_stamp to)
{
    (void)clock;
    *out_ns = to.ns - from.ns;
    return TARE_OK;
}

static const tare_clock_ops host_ops = {
    .record = record, .reached = reached, .wait = wait_for, .elapsed = elapsed};

const tare_clock tare_host_clock = {
    .ops = &host_ops, .name = "monotonic", .device = "cpu", .read_ns = tare_read_monotonic_ns};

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
    *clock = (tare_clock){.ops = &host_ops, .read_ns = read_ns, .context = context};
    clock->name = clock->device = memcpy(clock + 1, name, name_size);
    *out = clock;
    return TARE_OK;
}

void tare_clock_close(tare_clock *clock)
{
    if (!clock || clock == &tare_host_clock)
        return;
    if (clock->ops->close)
        clock->ops->close(clock);
    free(clock);
}

const char *tare_clock_device(const tare_clock *clock)
{
    return clock ? clock->device : NULL;
}

void *tare_clock_stream(const tare_clock *clock)
{
    return clock ? clock->stream : NULL;
}

double tare_clock_resolution_s(const tare_clock *clock)
{
    if (clock->ops->device)
        return clock->resolution_s;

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
