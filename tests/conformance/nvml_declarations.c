/* Compiles only if tare's own declarations of NVML agree with NVIDIA's. */
#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS /* declares the older versions too */
#include <nvml.h>
#include <stddef.h>

#include "platform/device/nvml.h"

#define SAME_FIELD(ours, theirs, field)                                  \
    _Static_assert(sizeof(ours) == sizeof(theirs) &&                     \
                       offsetof(ours, field) == offsetof(theirs, field), \
                   #field)
SAME_FIELD(tare_nvml_memory, nvmlMemory_t, total);
SAME_FIELD(tare_nvml_memory, nvmlMemory_t, used);
SAME_FIELD(tare_nvml_memory_v2, nvmlMemory_v2_t, total);
SAME_FIELD(tare_nvml_memory_v2, nvmlMemory_v2_t, used);
SAME_FIELD(tare_nvml_utilization, nvmlUtilization_t, memory);
SAME_FIELD(tare_nvml_process, nvmlProcessInfo_v2_t, usedGpuMemory);
SAME_FIELD(tare_nvml_pci, nvmlPciInfo_t, bus);
SAME_FIELD(tare_nvml_pci, nvmlPciInfo_t, pciDeviceId);

#define SAME_VALUE(ours, theirs) _Static_assert((long long)(ours) == (long long)(theirs), #theirs)
#define SAME(name) SAME_VALUE(TARE_##name, name)
SAME(NVML_ERROR_NO_PERMISSION);
SAME(NVML_ERROR_INSUFFICIENT_SIZE);
SAME(NVML_ERROR_DRIVER_NOT_LOADED);
SAME(NVML_ERROR_FUNCTION_NOT_FOUND);
SAME(NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME(NVML_CLOCK_SM);
SAME(NVML_CLOCK_MEM);
SAME(NVML_TEMPERATURE_GPU);
SAME(NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(NVML_DEVICE_UUID_V2_BUFFER_SIZE);
SAME_VALUE(TARE_NVML_MEMORY_VERSION, nvmlMemory_v2);
SAME_VALUE(TARE_NVML_POWER_CAP, nvmlClocksThrottleReasonSwPowerCap);
SAME_VALUE(TARE_NVML_HARDWARE_SLOWDOWN, nvmlClocksThrottleReasonHwSlowdown);
SAME_VALUE(TARE_NVML_SOFTWARE_THERMAL, nvmlClocksThrottleReasonSwThermalSlowdown);
SAME_VALUE(TARE_NVML_HARDWARE_THERMAL, nvmlClocksThrottleReasonHwThermalSlowdown);
SAME_VALUE(TARE_NVML_POWER_BRAKE, nvmlClocksThrottleReasonHwPowerBrakeSlowdown);

/* With the structs shown to be alike, the prototypes can be compared. */
#define tare_nvml_memory nvmlMemory_t
#define tare_nvml_memory_v2 nvmlMemory_v2_t
#define tare_nvml_utilization nvmlUtilization_t
#define tare_nvml_process nvmlProcessInfo_v2_t
#define tare_nvml_pci nvmlPciInfo_t
#ifndef nvmlClocksEventReasonGpuIdle
#define nvmlDeviceGetCurrentClocksEventReasons nvmlDeviceGetCurrentClocksThrottleReasons
#endif
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define SAME_TYPE(need, name, older_name, result, parameters) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
TARE_NVML_FUNCTIONS(SAME_TYPE)
#endif

typedef int never_an_empty_file;
