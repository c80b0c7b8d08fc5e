#ifndef TARE_DEVICE_CLOCK_H
#define TARE_DEVICE_CLOCK_H

#include <tare/clock.h>

struct tare_clock {
    const char *name;
    int64_t (*read_ns)(void *context);
    void *context;
};

extern const tare_clock tare_host_clock;

static inline int64_t tare_clock_read_ns(const tare_clock *clock)
{
    return clock->read_ns(clock->context);
}

/* The smallest step seen between readings, which includes the cost of one. */
double tare_clock_resolution_s(const tare_clock *clock);

#endif
