/* The driver's entry points. The numbers of errors are cuda.h's, written out so that a mistake in
 * tare's own list of them shows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake_streams.h"

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    STREAM_CAPTURE_UNSUPPORTED = 900,
    CAPTURED_EVENT = 907,
    RELAXED = 2,
    DEEPEST_STACK = 16
};

/* The definitions below must agree with tare's declarations. */
#define DECLARE(need, name, older_name, result, parameters) result name parameters;
TARE_CUDA_FUNCTIONS(DECLARE)

static struct CUctx_st contexts[FAKE_CUDA_DEVICES] = {{0}, {1}};
static struct CUctx_st green_contexts[FAKE_CUDA_DEVICES] = {{0, true}, {1, true}};
static _Thread_local tare_cu_context stack[DEEPEST_STACK];
static _Thread_local unsigned depth, capture_mode;

int current_device(void)
{
    return depth ? stack[depth - 1]->device : -1;
}

/* Takes the lock, for a call that needs a working context. */
static tare_cu_result begin(void)
{
    lock();
    return depth ? fake_cuda.fault : INVALID_CONTEXT;
}

/* The same for one that a capture anywhere forbids, unless the thread has said otherwise. */
static tare_cu_result begin_unsafe(void)
{
    tare_cu_result result = begin();

    return !result && capture_mode != RELAXED && ruin_capture() ? STREAM_CAPTURE_UNSUPPORTED
                                                                : result;
}

tare_cu_result cuInit(unsigned flags)
{
    const char *error = getenv("FAKE_CUDA_INIT_ERROR");

    return error ? (tare_cu_result)strtoul(error, NULL, 10) : flags ? INVALID_VALUE : 0;
}

tare_cu_result cuGetErrorName(tare_cu_result result, const char **name)
{
    *name = result == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
            : result == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
                                      : NULL;
    return *name ? 0 : INVALID_VALUE;
}

tare_cu_result cuDeviceGetCount(int *count)
{
    *count = FAKE_CUDA_DEVICES;
    return 0;
}

tare_cu_result cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= 0 && ordinal < FAKE_CUDA_DEVICES ? 0 : INVALID_DEVICE;
}

tare_cu_result cuDeviceGetName(char *name, int size, int device)
{
    return snprintf(name, (size_t)size, "Test double %d", device) < size ? 0 : INVALID_VALUE;
}

tare_cu_result cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    *value = fake_cuda.l2_bytes;
    return device >= FAKE_CUDA_DEVICES ? INVALID_DEVICE : attribute == 38 ? 0 : INVALID_VALUE;
}

/* Those of fake_nvml.h. With FAKE_CUDA_REVERSED, in an order that NVML could not have foreseen. */
tare_cu_result cuDeviceGetUuid_v2(char bytes[16], int device)
{
    static const char *const uuids[] = {
        "\xa1\xb2\x00\xd4\x00\x00\x4a\x5b\x8c\x7d\x01\x23\x45\x67\x89\xab",
        "\xa1\xff\xee\xdd\xcc\xbb\x4a\x99\x88\x77\x66\x55\x44\x33\x22\x11"};

    memcpy(bytes, uuids[device ^ (getenv("FAKE_CUDA_REVERSED") != NULL)], 16);
    return 0;
}

tare_cu_result cuDeviceGetPCIBusId(char *id, int size, int device)
{
    return snprintf(id, (size_t)size, "0000:%02x:00.0", device) < size ? 0 : INVALID_VALUE;
}

tare_cu_result cuDevicePrimaryCtxRetain(tare_cu_context *context, int device)
{
    lock();
    *context = &contexts[device];
    fake_cuda.context_users++;
    return unlock(0);
}

tare_cu_result cuDevicePrimaryCtxRelease_v2(int device)
{
    lock();
    fake_cuda.context_users--;
    return unlock(device < FAKE_CUDA_DEVICES ? 0 : INVALID_DEVICE);
}

tare_cu_result cuCtxPushCurrent_v2(tare_cu_context context)
{
    if (!context || depth == DEEPEST_STACK)
        return INVALID_CONTEXT;
    stack[depth++] = context;
    return 0;
}

tare_cu_result cuCtxPopCurrent_v2(tare_cu_context *context)
{
    if (!depth)
        return INVALID_CONTEXT;
    *context = stack[--depth];
    return 0;
}

tare_cu_result cuCtxGetDevice(int *device)
{
    *device = current_device();
    return depth ? 0 : INVALID_CONTEXT;
}

tare_cu_result cuCtxSynchronize(void)
{
    tare_cu_result result = begin();

    fake_cuda.device_waits++;
    if (!result && ruin_capture())
        result = STREAM_CAPTURE_UNSUPPORTED;
    while (!result && !is_idle(current_device()))
        doze();
    return unlock(result);
}

tare_cu_result cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    unsigned previous = capture_mode;

    capture_mode = *mode;
    *mode = previous;
    return 0;
}

tare_cu_result cuStreamGetCtx(tare_cu_stream stream, tare_cu_context *context)
{
    lock();
    stream = find_stream(stream);
    *context = &(stream->green ? green_contexts : contexts)[stream->device];
    return unlock(0);
}

tare_cu_result cuStreamIsCapturing(tare_cu_stream stream, unsigned *capturing)
{
    tare_cu_result result = begin();

    *capturing = find_stream(stream)->capturing;
    return unlock(result);
}

tare_cu_result cuStreamWaitValue32_v2(tare_cu_stream stream, tare_cu_address address,
                                      uint32_t value, unsigned flags)
{
    tare_cu_result result = begin();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the double's device memory is the host's */
    atomic_uint *flag = (atomic_uint *)(uintptr_t)address;

    if (!result)
        result = flags ? INVALID_VALUE : fake_cuda.gate_error;
    if (!result) {
        fake_cuda.holds++;
        enqueue(find_stream(stream), (command){.flag = flag, .value = value});
    }
    return unlock(result);
}

tare_cu_result cuEventCreate(tare_cu_event *event, unsigned flags)
{
    tare_cu_result result = begin();

    if (result || flags)
        return unlock(result ? result : INVALID_VALUE);
    *event = fake_cuda.live_events < fake_cuda.event_limit ? calloc(1, sizeof **event) : NULL;
    if (!*event)
        return unlock(OUT_OF_MEMORY);
    (*event)->device = current_device();
    (*event)->green = stack[depth - 1]->green;
    fake_cuda.live_events++;
    return unlock(0);
}

tare_cu_result cuEventDestroy_v2(tare_cu_event event)
{
    lock();
    forget_record(event);
    free(event);
    fake_cuda.live_events--;
    return unlock(0);
}

tare_cu_result cuEventRecord(tare_cu_event event, tare_cu_stream stream)
{
    tare_cu_result result = begin();

    stream = find_stream(stream);
    if (result || stream->device != event->device || stream->green != event->green)
        return unlock(result ? result : INVALID_HANDLE);
    forget_record(event);
    event->recorded = true;
    event->captured = stream->capturing;
    enqueue(stream, (command){.event = event});
    return unlock(0);
}

/* An event that was never recorded counts as complete here, though it has no time. */
static tare_cu_result state_of(tare_cu_event event)
{
    return event->captured ? CAPTURED_EVENT : is_reached(event) ? 0 : NOT_READY;
}

tare_cu_result cuEventQuery(tare_cu_event event)
{
    tare_cu_result result = begin_unsafe();

    return unlock(result ? result : state_of(event));
}

tare_cu_result cuEventSynchronize(tare_cu_event event)
{
    tare_cu_result result = begin_unsafe();

    fake_cuda.event_waits++;
    while (!result && state_of(event) == NOT_READY)
        doze();
    return unlock(result ? result : state_of(event));
}

tare_cu_result cuEventElapsedTime_v2(float *elapsed_ms, tare_cu_event from, tare_cu_event to)
{
    lock();
    if (!from->recorded || !to->recorded || from->device != to->device)
        return unlock(INVALID_HANDLE);
    *elapsed_ms = (float)((double)(to->at_ns - from->at_ns) * 1e-6);
    return unlock(state_of(from) ? state_of(from) : state_of(to));
}

tare_cu_result cuMemHostAlloc(void **memory, size_t bytes, unsigned flags)
{
    tare_cu_result result = begin_unsafe();

    if (result || flags != 2)
        return unlock(result ? result : INVALID_VALUE);
    *memory = malloc(bytes);
    fake_cuda.live_allocations += *memory != NULL;
    return unlock(*memory ? 0 : OUT_OF_MEMORY);
}

tare_cu_result cuMemFreeHost(void *memory)
{
    lock();
    free(memory);
    fake_cuda.live_allocations--;
    return unlock(0);
}

tare_cu_result cuMemHostGetDevicePointer_v2(tare_cu_address *address, void *memory, unsigned flags)
{
    *address = (uintptr_t)memory;
    return flags ? INVALID_VALUE : 0;
}

/* Nothing is stored in device memory, so its size can stand for its address. */
tare_cu_result cuMemAlloc_v2(tare_cu_address *address, size_t bytes)
{
    tare_cu_result result = begin_unsafe();

    if (result || !bytes)
        return unlock(result ? result : INVALID_VALUE);
    *address = bytes;
    fake_cuda.live_allocations++;
    return unlock(0);
}

tare_cu_result cuMemFree_v2(tare_cu_address address)
{
    lock();
    fake_cuda.live_allocations--;
    return unlock(address ? 0 : INVALID_VALUE);
}

tare_cu_result cuMemsetD8Async(tare_cu_address address, unsigned char value, size_t bytes,
                               tare_cu_stream stream)
{
    tare_cu_result result = begin();

    (void)value;
    if (result || bytes > address)
        return unlock(result ? result : INVALID_VALUE);
    fake_cuda.memsets++;
    fake_cuda.memset_bytes = bytes;
    enqueue(find_stream(stream), (command){.duration_ns = fake_cuda.memset_ns});
    return unlock(0);
}
