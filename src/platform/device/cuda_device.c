/* What a benchmark asks of a CUDA device, beyond the time. */
#include "core/base/error.h"
#include "platform/device/cuda_clock.h"

static tare_status drain(tare_clock *clock, void *stream)
{
    tare_cuda_scope scope;

    (void)stream;
    TARE_TRY(tare_cuda_enter(&scope, clock));
    return tare_cuda_leave(&scope,
                           tare_cuda_check(tare_cuda.cuCtxSynchronize(), "wait for the device"));
}

static tare_status flush_here(tare_cuda_clock *self, void *stream)
{
    size_t bytes = self->clock.cache_bytes;

    if (!self->flush_buffer) {
        tare_cu_address buffer;
        TARE_TRY(tare_cuda_check(tare_cuda.cuMemAlloc_v2(&buffer, bytes),
                                 "allocate a buffer of the L2's size, for a cold cache"));
        self->flush_buffer = buffer;
    }
    return tare_cuda_check(tare_cuda.cuMemsetD8Async(self->flush_buffer, 0, bytes, stream),
                           "flush the L2 cache");
}

static tare_status flush_cache(tare_clock *clock, void *stream)
{
    tare_cuda_scope scope;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    return tare_cuda_leave(&scope, flush_here((tare_cuda_clock *)clock, stream));
}

static tare_cu_result queue_hold(tare_cuda_clock *self, void *stream)
{
    tare_cu_address address;
    tare_cu_result result;

    if (!tare_cuda.cuStreamWaitValue32_v2)
        return TARE_CUDA_ERROR_NOT_SUPPORTED;
    if (!self->gate) {
        void *memory;
        result =
            tare_cuda.cuMemHostAlloc(&memory, sizeof *self->gate, TARE_CU_MEMHOSTALLOC_DEVICEMAP);
        if (result != 0)
            return result;
        self->gate = memory;
        atomic_store(self->gate, self->holds);
    }
    result = tare_cuda.cuMemHostGetDevicePointer_v2(&address, self->gate, 0);
    if (result != 0)
        return result;
    /* The comparison is cyclic, so the count may wrap. */
    return tare_cuda.cuStreamWaitValue32_v2(stream, address, ++self->holds,
                                            TARE_CU_STREAM_WAIT_VALUE_GEQ);
}

static tare_status hold(tare_clock *clock, void *stream)
{
    tare_cuda_scope scope;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    tare_cu_result result = queue_hold((tare_cuda_clock *)clock, stream);
    return tare_cuda_leave(
        &scope, result == TARE_CUDA_ERROR_NOT_SUPPORTED
                    ? tare_fail(TARE_ERR_UNAVAILABLE, "this driver or device cannot hold a stream")
                    : tare_cuda_check(result, "hold the stream"));
}

/* No call into the driver, whose lock the held thread may have. */
static void release(tare_clock *clock)
{
    tare_cuda_clock *self = (tare_cuda_clock *)clock;

    atomic_store(self->gate, self->holds);
}

/* By its place on the bus: NVML numbers devices differently, and ignores CUDA_VISIBLE_DEVICES. */
static tare_status throttling(const char **cause, tare_clock *clock)
{
    tare_cuda_clock *self = (tare_cuda_clock *)clock;
    char bus_id[32];

    if (!self->nvml_device) {
        if (tare_cuda.cuDeviceGetPCIBusId(bus_id, sizeof bus_id, self->device) != 0)
            return tare_fail(TARE_ERR_UNAVAILABLE, "%s has no PCI address to ask NVML about",
                             self->label);
        TARE_TRY(tare_nvml_find(&self->nvml_device, bus_id));
    }
    return tare_nvml_throttling(cause, self->nvml_device);
}

const tare_device_ops tare_cuda_device_ops = {.drain = drain,
                                              .flush_cache = flush_cache,
                                              .hold = hold,
                                              .release = release,
                                              .throttling = throttling};
