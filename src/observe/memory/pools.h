/* The pools of one measurement, read together. Use them in spans: settle, work, take the peaks. */
#ifndef TARE_OBSERVE_MEMORY_POOLS_H
#define TARE_OBSERVE_MEMORY_POOLS_H

#include <pthread.h>
#include <stdatomic.h>
#include <tare/memory_gauge.h>

#include "core/base/error.h"

/* A pool at rest. For the host the parts differ; a gauge has only `used` and `free`. */
typedef struct tare_memory_level {
    double used_bytes, free_bytes;
    double owned_bytes;     /* `used` without mapped files, which the kernel can drop */
    double allocated_bytes; /* what malloc has handed out */
    double idle_bytes;      /* what malloc holds free and cannot be made to return */
} tare_memory_level;

/* What was allocated between two levels and is still there. */
double tare_kept_between(const tare_memory_level *from, const tare_memory_level *to);

typedef struct tare_pool {
    tare_memory_gauge gauge; /* its name and source are borrowed */
    /* Optional: reads a level in more detail than the gauge. */
    tare_status (*settle)(tare_memory_level *out, void *context);
    void (*close)(void *context);

    tare_memory_level level; /* at the start of the span */
    double record_bytes;     /* the gauge's peak then */
    double peak_bytes;       /* of the span */
    bool peak_is_exact;
} tare_pool;

/* A zeroed one is closed. */
typedef struct tare_pools {
    tare_pool each[TARE_MOST_MEMORY_GAUGES + 1]; /* the host first */
    size_t count;
    char no_device[256]; /* why the host is the only pool, if it is */
    bool polling;
    atomic_bool stop_polling;
    pthread_t poller;
} tare_pools;

/* Close them also after a failure. */
tare_status tare_pools_open(tare_pools *pools, const tare_memory_gauge *gauges, size_t count);
void tare_pools_close(tare_pools *pools);

/* Has the allocator return what it holds free, reads each level, and starts a span. */
tare_status tare_pools_settle(tare_pools *pools);
/* Until the peaks are taken, watches the pools whose peak cannot be reset. */
void tare_pools_poll(tare_pools *pools);
/* Brings each peak up to date. The span goes on. */
tare_status tare_pools_take_peaks(tare_pools *pools);

/* The pools that tare reads itself. */
tare_status tare_open_host_pool(tare_pool *out);
tare_status tare_add_gpu_pools(tare_pools *pools);

#endif
