/* The part of the CUDA driver API that tare uses. A test holds these declarations to cuda.h.
 *
 * Each name is the exact symbol. Never guess a suffix: plain cuMemAlloc is the 32-bit interface,
 * and cuCtxSynchronize_v2, cuCtxGetDevice_v2 and cuStreamGetCtx_v2 take one more argument. */
#ifndef TARE_PLATFORM_DEVICE_CUDA_DRIVER_H
#define TARE_PLATFORM_DEVICE_CUDA_DRIVER_H

#include "core/base/library.h"

typedef unsigned tare_cu_result;
typedef unsigned long long tare_cu_address;
typedef struct CUctx_st *tare_cu_context;
typedef struct CUstream_st *tare_cu_stream;
typedef struct CUevent_st *tare_cu_event;

enum {
    TARE_CUDA_ERROR_OUT_OF_MEMORY = 2,
    TARE_CUDA_ERROR_NOT_INITIALIZED = 3,
    TARE_CUDA_ERROR_STUB_LIBRARY = 34,
    TARE_CUDA_ERROR_NO_DEVICE = 100,
    TARE_CUDA_ERROR_INVALID_HANDLE = 400,
    TARE_CUDA_ERROR_NOT_READY = 600,
    TARE_CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    TARE_CUDA_ERROR_NOT_SUPPORTED = 801,
    TARE_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH = 803,
    TARE_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT = 906,

    TARE_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    TARE_CU_EVENT_DEFAULT = 0,
    TARE_CU_MEMHOSTALLOC_DEVICEMAP = 2,
    TARE_CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    TARE_CU_STREAM_WAIT_VALUE_GEQ = 0,
    TARE_CU_STREAM_PER_THREAD = 2 /* the last of the handles that mean a default stream */
};

/* clang-format off */
#define TARE_CUDA_FUNCTIONS(X) \
    X(REQUIRED, cuInit, NULL, tare_cu_result, (unsigned)) \
    X(REQUIRED, cuGetErrorName, NULL, tare_cu_result, (tare_cu_result, const char **)) \
    X(REQUIRED, cuDeviceGetCount, NULL, tare_cu_result, (int *)) \
    X(REQUIRED, cuDeviceGet, NULL, tare_cu_result, (int *, int)) \
    X(REQUIRED, cuDeviceGetName, NULL, tare_cu_result, (char *, int, int)) \
    X(REQUIRED, cuDeviceGetAttribute, NULL, tare_cu_result, (int *, unsigned, int)) \
    X(REQUIRED, cuDeviceGetPCIBusId, NULL, tare_cu_result, (char *, int, int)) \
    X(REQUIRED, cuDevicePrimaryCtxRetain, NULL, tare_cu_result, (tare_cu_context *, int)) \
    X(REQUIRED, cuDevicePrimaryCtxRelease_v2, NULL, tare_cu_result, (int)) \
    X(REQUIRED, cuCtxPushCurrent_v2, NULL, tare_cu_result, (tare_cu_context)) \
    X(REQUIRED, cuCtxPopCurrent_v2, NULL, tare_cu_result, (tare_cu_context *)) \
    X(REQUIRED, cuCtxGetDevice, NULL, tare_cu_result, (int *)) \
    X(REQUIRED, cuCtxSynchronize, NULL, tare_cu_result, (void)) \
    X(REQUIRED, cuThreadExchangeStreamCaptureMode, NULL, tare_cu_result, (unsigned *)) \
    X(REQUIRED, cuStreamGetCtx, NULL, tare_cu_result, (tare_cu_stream, tare_cu_context *)) \
    X(REQUIRED, cuStreamIsCapturing, NULL, tare_cu_result, (tare_cu_stream, unsigned *)) \
    X(OPTIONAL, cuStreamWaitValue32_v2, NULL, tare_cu_result, \
      (tare_cu_stream, tare_cu_address, uint32_t, unsigned)) \
    X(REQUIRED, cuEventCreate, NULL, tare_cu_result, (tare_cu_event *, unsigned)) \
    X(REQUIRED, cuEventDestroy_v2, NULL, tare_cu_result, (tare_cu_event)) \
    X(REQUIRED, cuEventRecord, NULL, tare_cu_result, (tare_cu_event, tare_cu_stream)) \
    X(REQUIRED, cuEventQuery, NULL, tare_cu_result, (tare_cu_event)) \
    X(REQUIRED, cuEventSynchronize, NULL, tare_cu_result, (tare_cu_event)) \
    X(REQUIRED, cuEventElapsedTime_v2, "cuEventElapsedTime", tare_cu_result, \
      (float *, tare_cu_event, tare_cu_event)) \
    X(REQUIRED, cuMemAlloc_v2, NULL, tare_cu_result, (tare_cu_address *, size_t)) \
    X(REQUIRED, cuMemFree_v2, NULL, tare_cu_result, (tare_cu_address)) \
    X(REQUIRED, cuMemsetD8Async, NULL, tare_cu_result, \
      (tare_cu_address, unsigned char, size_t, tare_cu_stream)) \
    X(REQUIRED, cuMemHostAlloc, NULL, tare_cu_result, (void **, size_t, unsigned)) \
    X(REQUIRED, cuMemHostGetDevicePointer_v2, NULL, tare_cu_result, \
      (tare_cu_address *, void *, unsigned)) \
    X(REQUIRED, cuMemFreeHost, NULL, tare_cu_result, (void *))
/* clang-format on */

typedef struct tare_cuda_driver {
    TARE_CUDA_FUNCTIONS(TARE_POINTER_FIELD)
} tare_cuda_driver;

/* Usable once tare_cuda_start has succeeded. */
extern tare_cuda_driver tare_cuda;

/* Loads and initialises the driver. Every failure is TARE_ERR_UNAVAILABLE, with the reason. */
tare_status tare_cuda_start(void);

/* Turns a result into a status. `action` completes "CUDA could not". */
tare_status tare_cuda_check(tare_cu_result result, const char *action);

#endif
