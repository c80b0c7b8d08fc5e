/* CUDA events as a clock. */
#include "platform/device/cuda_clock.h"

#include <stdlib.h>

#include "core/base/number.h"

static const double event_resolution_s = 0.5e-6; /* as cuda.h gives it */

/* In the default capture mode, querying an event would ruin a graph that is being captured in any
 * other stream or thread. */
tare_status tare_cuda_enter(tare_cuda_scope *scope, const tare_clock *clock)
{
    tare_cu_context context = ((const tare_cuda_clock *)clock)->context;

    TARE_TRY(tare_cuda_check(tare_cuda.cuCtxPushCurrent_v2(context), "enter the device's context"));
    scope->capture_mode = TARE_CU_STREAM_CAPTURE_MODE_RELAXED;
    tare_cuda.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    return TARE_OK;
}

tare_status tare_cuda_leave(tare_cuda_scope *scope, tare_status status)
{
    tare_cu_context context;

    tare_cuda.cuThreadExchangeStreamCaptureMode(&scope->capture_mode);
    tare_cuda.cuCtxPopCurrent_v2(&context);
    return status;
}

/* NULL for a default stream, which every context has. */
static tare_cu_context context_of(void *stream)
{
    tare_cu_context context;

    if ((uintptr_t)stream <= TARE_CU_STREAM_PER_THREAD ||
        tare_cuda.cuStreamGetCtx(stream, &context))
        return NULL;
    return context;
}

/* NULL stands for the current context. Negative if there is none. */
static int device_of(tare_cu_context context)
{
    int device;

    if (context && tare_cuda.cuCtxPushCurrent_v2(context) != 0)
        return -1;
    if (tare_cuda.cuCtxGetDevice(&device) != 0)
        device = -1;
    if (context)
        tare_cuda.cuCtxPopCurrent_v2(&context);
    return device;
}

static tare_status check_owner(const tare_cuda_clock *self, void *stream)
{
    tare_cu_context context = context_of(stream);
    if (!context || context == self->context)
        return TARE_OK;

    int device = device_of(context);
    if (device == self->device)
        return tare_fail(TARE_ERR_ARGUMENT,
                         "the stream is in another context of %s, such as a green one: give it "
                         "as the stream when the clock or timer is opened",
                         self->label);
    return tare_fail(TARE_ERR_ARGUMENT,
                     "the stream belongs to another device, cuda:%d, and this clock is on %s: open "
                     "one for each device",
                     device, self->label);
}

static tare_status record_here(const tare_cuda_clock *self, tare_cu_event event, void *stream)
{
    unsigned capturing = 0;
    tare_cu_result result = tare_cuda.cuStreamIsCapturing(stream, &capturing);

    if (result == TARE_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || (result == 0 && capturing))
        return tare_fail(TARE_ERR_ARGUMENT,
                         "a CUDA graph is being captured, so work is not running and cannot be "
                         "timed: time the graph's replay instead");
    if (result == 0)
        result = tare_cuda.cuEventRecord(event, stream);
    if (result == TARE_CUDA_ERROR_INVALID_HANDLE)
        TARE_TRY(check_owner(self, stream));
    return tare_cuda_check(result, "record an event");
}

static tare_status record(tare_clock *clock, tare_stamp *stamp, void *stream)
{
    tare_cuda_scope scope;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    return tare_cuda_leave(&scope, record_here((tare_cuda_clock *)clock, stamp->event,
                                               stream ? stream : clock->stream));
}

static tare_status prepare(tare_clock *clock, tare_stamp *stamp)
{
    tare_cuda_scope scope;
    tare_cu_event event;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    tare_cu_result result = tare_cuda.cuEventCreate(&event, TARE_CU_EVENT_DEFAULT);
    stamp->event = result == 0 ? event : NULL;
    return tare_cuda_leave(&scope, tare_cuda_check(result, "create an event"));
}

static void discard(tare_clock *clock, tare_stamp *stamp)
{
    tare_cuda_scope scope;

    if (!stamp->event || tare_cuda_enter(&scope, clock) != TARE_OK)
        return;
    tare_cuda.cuEventDestroy_v2(stamp->event);
    tare_cuda_leave(&scope, TARE_OK);
}

static tare_status reached(bool *out, tare_clock *clock, tare_stamp stamp)
{
    tare_cuda_scope scope;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    tare_cu_result result = tare_cuda.cuEventQuery(stamp.event);
    *out = result == 0;
    return tare_cuda_leave(&scope, tare_cuda_check(result == TARE_CUDA_ERROR_NOT_READY ? 0 : result,
                                                   "query an event"));
}

static tare_status wait_for(tare_clock *clock, tare_stamp stamp)
{
    tare_cuda_scope scope;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    return tare_cuda_leave(
        &scope, tare_cuda_check(tare_cuda.cuEventSynchronize(stamp.event), "wait for an event"));
}

static tare_status elapsed(int64_t *out_ns, tare_clock *clock, tare_stamp from, tare_stamp to)
{
    tare_cuda_scope scope;
    float elapsed_ms = 0;

    TARE_TRY(tare_cuda_enter(&scope, clock));
    tare_cu_result result = tare_cuda.cuEventElapsedTime_v2(&elapsed_ms, from.event, to.event);
    *out_ns = llround((double)elapsed_ms * 1e6);
    return tare_cuda_leave(&scope, tare_cuda_check(result, "read the time between two events"));
}

static void close_clock(tare_clock *clock)
{
    tare_cuda_clock *self = (tare_cuda_clock *)clock;
    tare_cuda_scope scope;

    if (!self->context)
        return;
    if (tare_cuda_enter(&scope, clock) == TARE_OK) {
        if (self->flush_buffer)
            tare_cuda.cuMemFree_v2(self->flush_buffer);
        if (self->gate)
            tare_cuda.cuMemFreeHost(self->gate);
        tare_cuda_leave(&scope, TARE_OK);
    }
    tare_cuda.cuDevicePrimaryCtxRelease_v2(self->device);
}

static tare_status attach(tare_cuda_clock *self, int index)
{
    int count = 0, cache_bytes = 0;
    tare_cu_context context;

    TARE_TRY(tare_cuda_check(tare_cuda.cuDeviceGetCount(&count), "count the devices"));
    if (index >= count)
        return tare_fail(TARE_ERR_UNAVAILABLE, "there is no cuda:%d: CUDA sees %d device%s", index,
                         count, count == 1 ? "" : "s");
    tare_format(self->label, sizeof self->label, "cuda:%d", index);
    TARE_TRY(tare_cuda_check(tare_cuda.cuDeviceGet(&self->device, index), "find the device"));
    TARE_TRY(
        tare_cuda_check(tare_cuda.cuDeviceGetName(self->model, sizeof self->model, self->device),
                        "name the device"));
    TARE_TRY(tare_cuda_check(tare_cuda.cuDeviceGetAttribute(&cache_bytes,
                                                            TARE_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                                                            self->device),
                             "read the size of the L2 cache"));
    self->clock.cache_bytes = (size_t)cache_bytes;
    TARE_TRY(tare_cuda_check(tare_cuda.cuDevicePrimaryCtxRetain(&context, self->device),
                             "open the device"));

    /* An event can be recorded only in a stream of the context that made it. */
    tare_cu_context own = context_of(self->clock.stream);
    self->context = own && device_of(own) == self->device ? own : context;
    return check_owner(self, self->clock.stream);
}

tare_status tare_cuda_clock_open(tare_clock **out, int index, void *stream)
{
    static const tare_clock_ops ops = {.prepare = prepare,
                                       .discard = discard,
                                       .record = record,
                                       .reached = reached,
                                       .wait = wait_for,
                                       .elapsed = elapsed,
                                       .close = close_clock,
                                       .device = &tare_cuda_device_ops};
    TARE_TRY(tare_cuda_start());

    tare_cuda_clock *self = calloc(1, sizeof *self);
    if (!self)
        return tare_fail_memory();
    self->clock = (tare_clock){.ops = &ops,
                               .name = "cuda events",
                               .device = self->label,
                               .read_ns = tare_read_monotonic_ns,
                               .model = self->model,
                               .stream = stream,
                               .resolution_s = event_resolution_s};
    *out = &self->clock;
    if (index < 0)
        index = device_of(context_of(stream));
    return attach(self, index < 0 ? 0 : index);
}
