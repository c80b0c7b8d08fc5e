/* What a benchmark asks of an OpenCL device, beyond the time. */
#include "core/base/error.h"
#include "platform/device/opencl_clock.h"

/* OpenCL has no way to wait for queues that it was not told of. */
static tare_status drain(tare_clock *clock, void *queue)
{
    (void)clock;
    return tare_opencl_check(tare_opencl.clFinish(queue), "wait for the queue");
}

static tare_status flush_cache(tare_clock *clock, void *queue)
{
    /* A wide pattern, because a driver may copy it one piece at a time. */
    static const unsigned char zeros[128];
    tare_opencl_clock *self = (tare_opencl_clock *)clock;
    size_t bytes = clock->cache_bytes - clock->cache_bytes % sizeof zeros;
    int32_t result = 0;

    if (!self->flush_buffer)
        self->flush_buffer =
            tare_opencl.clCreateBuffer(self->context, TARE_CL_MEM_READ_WRITE, bytes, NULL, &result);
    TARE_TRY(tare_opencl_check(result, "allocate a buffer of the cache's size, for a cold cache"));
    return tare_opencl_check(tare_opencl.clEnqueueFillBuffer(queue, self->flush_buffer, zeros,
                                                             sizeof zeros, 0, bytes, 0, NULL, NULL),
                             "flush the cache");
}

static tare_status hold(tare_clock *clock, void *queue)
{
    tare_opencl_clock *self = (tare_opencl_clock *)clock;
    int32_t result;

    if (self->gate)
        tare_opencl.clReleaseEvent(self->gate);
    self->gate = tare_opencl.clCreateUserEvent(self->context, &result);
    if (result == 0)
        result = tare_opencl.clEnqueueMarkerWithWaitList(queue, 1, &self->gate, NULL);
    return tare_opencl_check(result, "hold the queue");
}

static void release(tare_clock *clock)
{
    tare_opencl.clSetUserEventStatus(((tare_opencl_clock *)clock)->gate, TARE_CL_COMPLETE);
}

static tare_status throttling(const char **cause, tare_clock *clock)
{
    (void)clock;
    *cause = NULL;
    return tare_fail(TARE_ERR_UNAVAILABLE, "OpenCL does not report throttling");
}

const tare_device_ops tare_opencl_device_ops = {.drain = drain,
                                                .flush_cache = flush_cache,
                                                .hold = hold,
                                                .release = release,
                                                .throttling = throttling};
