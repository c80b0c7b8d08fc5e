/* The part of OpenCL 1.2 that tare uses. Every handle is a `void *`. */
#ifndef TARE_PLATFORM_DEVICE_OPENCL_DRIVER_H
#define TARE_PLATFORM_DEVICE_OPENCL_DRIVER_H

#include "core/base/library.h"

#define TARE_CL_DEVICE_TYPE_ALL 0xFFFFFFFF

enum {
    TARE_CL_COMPLETE = 0,
    TARE_CL_MEM_READ_WRITE = 1,
    TARE_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1,
    TARE_CL_QUEUE_PROFILING_ENABLE = 2,
    TARE_CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    TARE_CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101E,
    TARE_CL_DEVICE_PROFILING_TIMER_RESOLUTION = 0x1025,
    TARE_CL_DEVICE_NAME = 0x102B,
    TARE_CL_QUEUE_CONTEXT = 0x1090,
    TARE_CL_QUEUE_DEVICE = 0x1091,
    TARE_CL_QUEUE_PROPERTIES = 0x1093,
    TARE_CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,
    TARE_CL_PROFILING_COMMAND_END = 0x1283
};

/* clang-format off */
#define TARE_CL_QUERY (void *, uint32_t, size_t, void *, size_t *)
#define TARE_OPENCL_FUNCTIONS(X) \
    X(REQUIRED, clGetPlatformIDs, NULL, int32_t, (uint32_t, void **, uint32_t *)) \
    X(REQUIRED, clGetDeviceIDs, NULL, int32_t, (void *, uint64_t, uint32_t, void **, uint32_t *)) \
    X(REQUIRED, clGetDeviceInfo, NULL, int32_t, TARE_CL_QUERY) \
    X(REQUIRED, clCreateContext, NULL, void *, \
      (const intptr_t *, uint32_t, void *const *, void *, void *, int32_t *)) \
    X(REQUIRED, clReleaseContext, NULL, int32_t, (void *)) \
    X(REQUIRED, clCreateCommandQueue, NULL, void *, (void *, void *, uint64_t, int32_t *)) \
    X(REQUIRED, clReleaseCommandQueue, NULL, int32_t, (void *)) \
    X(REQUIRED, clGetCommandQueueInfo, NULL, int32_t, TARE_CL_QUERY) \
    X(REQUIRED, clFlush, NULL, int32_t, (void *)) \
    X(REQUIRED, clFinish, NULL, int32_t, (void *)) \
    X(REQUIRED, clEnqueueMarkerWithWaitList, NULL, int32_t, \
      (void *, uint32_t, void *const *, void **)) \
    X(REQUIRED, clGetEventInfo, NULL, int32_t, TARE_CL_QUERY) \
    X(REQUIRED, clGetEventProfilingInfo, NULL, int32_t, TARE_CL_QUERY) \
    X(REQUIRED, clWaitForEvents, NULL, int32_t, (uint32_t, void *const *)) \
    X(REQUIRED, clReleaseEvent, NULL, int32_t, (void *)) \
    X(REQUIRED, clCreateUserEvent, NULL, void *, (void *, int32_t *)) \
    X(REQUIRED, clSetUserEventStatus, NULL, int32_t, (void *, int32_t)) \
    X(REQUIRED, clCreateBuffer, NULL, void *, (void *, uint64_t, size_t, void *, int32_t *)) \
    X(REQUIRED, clReleaseMemObject, NULL, int32_t, (void *)) \
    X(REQUIRED, clEnqueueFillBuffer, NULL, int32_t, \
      (void *, void *, const void *, size_t, size_t, size_t, uint32_t, void *const *, void **))
/* clang-format on */

typedef struct tare_opencl_driver {
    TARE_OPENCL_FUNCTIONS(TARE_POINTER_FIELD)
} tare_opencl_driver;

/* Usable once tare_opencl_start has succeeded. */
extern tare_opencl_driver tare_opencl;

tare_status tare_opencl_start(void);

/* Turns a result into a status. `action` completes "OpenCL could not". */
tare_status tare_opencl_check(int32_t result, const char *action);

/* Counts through the devices of all platforms. */
tare_status tare_opencl_find_device(void **out, int index);

#endif
