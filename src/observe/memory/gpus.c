/* A pool for each GPU on which NVML finds this process. It keeps no peak, so it is polled. */
#include <stdlib.h>
#include <tare/gpu.h>
#include <unistd.h>

#include "core/base/number.h"
#include "observe/memory/pools.h"

typedef struct gpu_share {
    tare_gpus *gpus;
    size_t index;
    bool owns_gpus;
    char name[32];
} gpu_share;

static int read_share(void *context, tare_memory_reading *out)
{
    const gpu_share *self = context;
    int pid = getpid();

    tare_gpus_read(&out->free_bytes, self->gpus, self->index, TARE_GPU_MEMORY_FREE);
    return tare_gpus_read_processes(&out->used_bytes, self->gpus, self->index, &pid, 1) != TARE_OK;
}

static void close_share(void *context)
{
    gpu_share *self = context;

    if (self->owns_gpus)
        tare_gpus_close(self->gpus);
    free(self);
}

static tare_status add_share(tare_pools *pools, tare_gpus *gpus, size_t index)
{
    gpu_share share = {.gpus = gpus, .index = index, .owns_gpus = pools->count == 1};
    tare_memory_reading reading;

    if (read_share(&share, &reading) != 0)
        return TARE_OK;

    gpu_share *self = malloc(sizeof *self);
    if (!self)
        return tare_fail_memory();

    tare_pool *pool = &pools->each[pools->count++];
    *self = share;
    tare_format(self->name, sizeof self->name, "cuda:%zu", index);
    *pool = (tare_pool){.gauge = TARE_MEMORY_GAUGE_INIT(self->name, read_share, self),
                        .close = close_share};
    pool->gauge.source = "NVML";
    pool->gauge.may_poll = true;
    return TARE_OK;
}

tare_status tare_add_gpu_pools(tare_pools *pools)
{
    tare_status status = TARE_OK;
    tare_gpus *gpus;

    tare_gpus_open(&gpus, NULL); /* after a failure there are none, and the error says why */
    for (size_t i = 0;
         status == TARE_OK && i < tare_gpus_count(gpus) && i < TARE_MOST_MEMORY_GAUGES; i++)
        status = add_share(pools, gpus, i);
    if (pools->count == 1) {
        tare_format(pools->no_device, sizeof pools->no_device, "%s", tare_last_error());
        tare_gpus_close(gpus);
    }
    return status;
}
