/* Where the memory analysis and the batch-size search get their readings.
 *
 * A pool is memory that can run out by itself: the host's, or one device's. tare reads the host
 * from the kernel, and without a gauge for any device it reads this process's share of each GPU
 * from NVML. A gauge adds what only your allocator knows. */
#ifndef TARE_MEMORY_GAUGE_H
#define TARE_MEMORY_GAUGE_H

#include <tare/function.h>

TARE_BEGIN_DECLS

/* Each is NaN until the gauge sets it. Only `used_bytes` is required. */
typedef struct tare_memory_reading {
    double used_bytes;
    double peak_bytes; /* the most that was ever used, or since `reset_peak` */
    double free_bytes; /* how much more could be had */
} tare_memory_reading;

/* Callbacks return 0, or anything else to end the measurement with TARE_ERR_DEVICE. */
typedef struct tare_memory_gauge {
    size_t size;
    const char *name; /* such as "cuda:0". A gauge named "host" replaces tare's own */
    int (*read)(void *context, tare_memory_reading *out);
    void *context;
    const char *source; /* what it reads, for reports */
    /* Without this, a peak is exact only if it sets a record, and otherwise a lower bound. */
    tare_callback *reset_peak;
    /* Lets another thread call `read` every millisecond, which tightens that bound. */
    bool may_poll;
    /* The gauge whose free memory this one also takes, such as "host" for an integrated GPU. */
    const char *part_of;
} tare_memory_gauge;
#define TARE_MEMORY_GAUGE_INIT(name, read, context)                             \
    {                                                                           \
        sizeof(tare_memory_gauge), name, read, context, NULL, NULL, false, NULL \
    }

#define TARE_MOST_MEMORY_GAUGES 64

TARE_END_DECLS

#endif
