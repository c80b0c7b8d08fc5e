/* OpenCL markers as a clock. An event cannot be used twice, so a stamp holds its latest. */
#include "platform/device/opencl_clock.h"

#include <stdlib.h>

#include "core/base/number.h"

/* Whatever a device says of its counter, passing a marker takes about this long. */
static const double marker_resolution_s = 1e-6;

static tare_status ask_queue(void *out, size_t size, void *queue, uint32_t what)
{
    return tare_opencl_check(tare_opencl.clGetCommandQueueInfo(queue, what, size, out, NULL),
                             "examine the queue");
}

/* Beforehand, because afterwards one error means both "no profiling" and "not finished". */
static tare_status check_queue(const tare_opencl_clock *self, void *queue)
{
    uint64_t properties;
    void *device, *context;

    TARE_TRY(ask_queue(&properties, sizeof properties, queue, TARE_CL_QUEUE_PROPERTIES));
    TARE_TRY(ask_queue(&device, sizeof device, queue, TARE_CL_QUEUE_DEVICE));
    TARE_TRY(ask_queue(&context, sizeof context, queue, TARE_CL_QUEUE_CONTEXT));
    if (!(properties & TARE_CL_QUEUE_PROFILING_ENABLE) ||
        (properties & TARE_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return tare_fail(TARE_ERR_ARGUMENT, "the queue cannot be timed: make it in-order, with "
                                            "CL_QUEUE_PROFILING_ENABLE");
    if (device != self->device || context != self->context)
        return tare_fail(TARE_ERR_ARGUMENT, "the queue belongs to another device or context than "
                                            "this clock: give the queue when opening it");
    return TARE_OK;
}

static void discard(tare_clock *clock, tare_stamp *stamp)
{
    (void)clock;
    if (stamp->event)
        tare_opencl.clReleaseEvent(stamp->event);
    stamp->event = NULL;
}

static tare_status record(tare_clock *clock, tare_stamp *stamp, void *stream)
{
    void *queue = stream ? stream : clock->stream, *event;

    if (queue != clock->stream)
        TARE_TRY(check_queue((tare_opencl_clock *)clock, queue));
    discard(clock, stamp);
    TARE_TRY(tare_opencl_check(tare_opencl.clEnqueueMarkerWithWaitList(queue, 0, NULL, &event),
                               "queue a marker"));
    stamp->event = event;
    /* A driver may sit on commands until then, which would move the mark. */
    return tare_opencl_check(tare_opencl.clFlush(queue), "submit a marker");
}

static tare_status reached(bool *out, tare_clock *clock, tare_stamp stamp)
{
    int32_t state;

    (void)clock;
    TARE_TRY(tare_opencl_check(tare_opencl.clGetEventInfo(stamp.event,
                                                          TARE_CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                          sizeof state, &state, NULL),
                               "query a marker"));
    *out = state == TARE_CL_COMPLETE;
    return tare_opencl_check(state < 0 ? state : 0, "finish the queued work");
}

static tare_status wait_for(tare_clock *clock, tare_stamp stamp)
{
    (void)clock;
    return tare_opencl_check(tare_opencl.clWaitForEvents(1, &stamp.event), "wait for a marker");
}

static tare_status read_marker(uint64_t *out_ns, tare_stamp stamp)
{
    TARE_TRY(tare_opencl_check(tare_opencl.clGetEventProfilingInfo(stamp.event,
                                                                   TARE_CL_PROFILING_COMMAND_END,
                                                                   sizeof *out_ns, out_ns, NULL),
                               "read a marker's time"));
    if (*out_ns == 0)
        return tare_fail(TARE_ERR_DEVICE, "this OpenCL driver gives markers no timestamps: use the "
                                          "cpu clock, and call clFinish before each reading");
    return TARE_OK;
}

static tare_status elapsed(int64_t *out_ns, tare_clock *clock, tare_stamp from, tare_stamp to)
{
    uint64_t from_ns, to_ns;

    (void)clock;
    TARE_TRY(read_marker(&from_ns, from));
    TARE_TRY(read_marker(&to_ns, to));
    *out_ns = (int64_t)(to_ns - from_ns);
    return TARE_OK;
}

static void close_clock(tare_clock *clock)
{
    tare_opencl_clock *self = (tare_opencl_clock *)clock;

    if (self->gate)
        tare_opencl.clReleaseEvent(self->gate);
    if (self->flush_buffer)
        tare_opencl.clReleaseMemObject(self->flush_buffer);
    if (self->owns_queue && clock->stream)
        tare_opencl.clReleaseCommandQueue(clock->stream);
    if (self->owns_queue && self->context)
        tare_opencl.clReleaseContext(self->context);
}

static tare_status make_queue(tare_opencl_clock *self)
{
    int32_t result;

    self->owns_queue = true;
    self->context = tare_opencl.clCreateContext(NULL, 1, &self->device, NULL, NULL, &result);
    TARE_TRY(tare_opencl_check(result, "create a context"));
    self->clock.stream = tare_opencl.clCreateCommandQueue(self->context, self->device,
                                                          TARE_CL_QUEUE_PROFILING_ENABLE, &result);
    return tare_opencl_check(result, "create a queue");
}

static tare_status attach(tare_opencl_clock *self, int index, void *queue)
{
    index = index < 0 && !queue ? 0 : index;
    if (index >= 0) {
        tare_format(self->label, sizeof self->label, "opencl:%d", index);
        TARE_TRY(tare_opencl_find_device(&self->device, index));
    } else {
        tare_format(self->label, sizeof self->label, "opencl");
        TARE_TRY(ask_queue(&self->device, sizeof self->device, queue, TARE_CL_QUEUE_DEVICE));
    }
    if (!queue)
        return make_queue(self);
    TARE_TRY(ask_queue(&self->context, sizeof self->context, queue, TARE_CL_QUEUE_CONTEXT));
    return check_queue(self, queue);
}

static tare_status ask_device(void *out, size_t size, const tare_opencl_clock *self, uint32_t what)
{
    return tare_opencl_check(tare_opencl.clGetDeviceInfo(self->device, what, size, out, NULL),
                             "examine the device");
}

static tare_status describe(tare_opencl_clock *self)
{
    uint64_t cache_bytes, largest_bytes;
    size_t step_ns;

    TARE_TRY(ask_device(self->model, sizeof self->model, self, TARE_CL_DEVICE_NAME));
    TARE_TRY(ask_device(&step_ns, sizeof step_ns, self, TARE_CL_DEVICE_PROFILING_TIMER_RESOLUTION));
    TARE_TRY(
        ask_device(&cache_bytes, sizeof cache_bytes, self, TARE_CL_DEVICE_GLOBAL_MEM_CACHE_SIZE));
    TARE_TRY(
        ask_device(&largest_bytes, sizeof largest_bytes, self, TARE_CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    self->clock.resolution_s = fmax((double)step_ns * 1e-9, marker_resolution_s);
    self->clock.cache_bytes = cache_bytes < largest_bytes ? cache_bytes : largest_bytes;
    return TARE_OK;
}

tare_status tare_opencl_clock_open(tare_clock **out, int index, void *stream)
{
    static const tare_clock_ops ops = {.discard = discard,
                                       .record = record,
                                       .reached = reached,
                                       .wait = wait_for,
                                       .elapsed = elapsed,
                                       .close = close_clock,
                                       .device = &tare_opencl_device_ops};
    TARE_TRY(tare_opencl_start());

    tare_opencl_clock *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();
    self->clock = (tare_clock){.ops = &ops,
                               .name = "opencl markers",
                               .device = self->label,
                               .read_ns = tare_read_monotonic_ns,
                               .model = self->model,
                               .stream = stream};
    *out = &self->clock;
    TARE_TRY(attach(self, index, stream));
    return describe(self);
}
