/* Every source of time, behind one vtable. */
#ifndef TARE_PLATFORM_DEVICE_CLOCK_H
#define TARE_PLATFORM_DEVICE_CLOCK_H

#include <tare/clock.h>

/* A place for a timestamp, which may be used again. A zeroed one is empty. */
typedef union tare_stamp {
    void *event;
    int64_t ns;
} tare_stamp;

/* What benchmarking needs of a clock whose work is queued. Here `stream` is taken as it is. */
typedef struct tare_device_ops {
    /* Waits for all work, in other streams too if the driver can. */
    tare_status (*drain)(tare_clock *clock, void *stream);
    /* Queues a write of `cache_bytes`, which pushes everything else out of the cache. */
    tare_status (*flush_cache)(tare_clock *clock, void *stream);
    /* Holds back what is queued from now on. TARE_ERR_UNAVAILABLE if the device cannot. */
    tare_status (*hold)(tare_clock *clock, void *stream);
    /* Ends that. Another thread may call it while the first is inside the driver. */
    void (*release)(tare_clock *clock);
    /* Why the device is being slowed, or NULL. TARE_ERR_UNAVAILABLE if that is not known. */
    tare_status (*throttling)(const char **cause, tare_clock *clock);
} tare_device_ops;

typedef struct tare_clock_ops {
    /* Optional: makes an empty stamp usable, and frees one that is, or is still empty. */
    tare_status (*prepare)(tare_clock *clock, tare_stamp *stamp);
    void (*discard)(tare_clock *clock, tare_stamp *stamp);
    /* Queues a timestamp. Never waits. */
    tare_status (*record)(tare_clock *clock, tare_stamp *stamp, void *stream);
    /* Whether the device has got to a recorded stamp. Never waits. */
    tare_status (*reached)(bool *out, tare_clock *clock, tare_stamp stamp);
    tare_status (*wait)(tare_clock *clock, tare_stamp stamp);
    /* Between two stamps that were reached. It can be negative if their streams differ. */
    tare_status (*elapsed)(int64_t *out_ns, tare_clock *clock, tare_stamp from, tare_stamp to);
    /* Optional: releases all but the clock's own memory. Accepts a half-opened clock. */
    void (*close)(tare_clock *clock);
    const tare_device_ops *device; /* NULL for a clock on the host */
} tare_clock_ops;

/* A back end's own state follows this, in the same allocation. */
struct tare_clock {
    const tare_clock_ops *ops;
    const char *name;   /* the method, as a Point's conditions give it */
    const char *device; /* as tare_clock_device gives it */
    /* The time on the host, which budgets run on. */
    int64_t (*read_ns)(void *context);
    void *context;

    /* For a device: */
    const char *model;
    void *stream;
    double resolution_s;
    size_t cache_bytes;
};

extern const tare_clock tare_host_clock;

int64_t tare_read_monotonic_ns(void *unused);

static inline int64_t tare_clock_read_ns(const tare_clock *clock)
{
    return clock->read_ns(clock->context);
}

/* The smallest step seen between readings, which includes the cost of one. */
double tare_clock_resolution_s(const tare_clock *clock);

/* Refuses what tare_clock_open would not understand, without touching a device. */
tare_status tare_clock_check_device(const char *device);

#endif
