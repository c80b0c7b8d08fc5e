/* Compiles only if tare's own declarations of the CUDA driver agree with the toolkit's. */
#if __has_include(<cuda.h>)
#include <cuda.h>

#include "platform/device/cuda_driver.h"

/* Older toolkits have the same function under its older name. */
#if CUDA_VERSION < 12080
#define cuEventElapsedTime_v2 cuEventElapsedTime
#endif
#if CUDA_VERSION < 11070
#define cuStreamWaitValue32_v2 cuStreamWaitValue32
#endif

/* cuda.h renames a function whose interface has changed, so a name that it renames is stale. */
#define EXPANDED(name) #name
#define SAME_FUNCTION(need, name, older_name, result, parameters)                             \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name); \
    _Static_assert(sizeof EXPANDED(name) <= sizeof #name, #name " has a later version");
TARE_CUDA_FUNCTIONS(SAME_FUNCTION)

#define SAME(name) _Static_assert((int)TARE_##name == (int)(name), #name)
SAME(CUDA_ERROR_OUT_OF_MEMORY);
SAME(CUDA_ERROR_NOT_INITIALIZED);
SAME(CUDA_ERROR_STUB_LIBRARY);
SAME(CUDA_ERROR_NO_DEVICE);
SAME(CUDA_ERROR_INVALID_HANDLE);
SAME(CUDA_ERROR_NOT_READY);
SAME(CUDA_ERROR_ILLEGAL_ADDRESS);
SAME(CUDA_ERROR_NOT_SUPPORTED);
SAME(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
SAME(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
SAME(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
SAME(CU_EVENT_DEFAULT);
SAME(CU_MEMHOSTALLOC_DEVICEMAP);
SAME(CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(CU_STREAM_WAIT_VALUE_GEQ);
#endif

typedef int never_an_empty_file;
