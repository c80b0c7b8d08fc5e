/* NVIDIA's management library, which needs no CUDA context. Any one reading may be missing on a
 * device, so every failure here is TARE_ERR_UNAVAILABLE, with the reason. A test holds these
 * declarations to nvml.h. */
#ifndef TARE_PLATFORM_DEVICE_NVML_H
#define TARE_PLATFORM_DEVICE_NVML_H

#include "core/base/library.h"

typedef unsigned tare_nvml_result;
typedef struct nvmlDevice_st *tare_nvml_device;

typedef struct tare_nvml_memory {
    unsigned long long total, free, used;
} tare_nvml_memory;

typedef struct tare_nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
} tare_nvml_memory_v2;

typedef struct tare_nvml_utilization {
    unsigned gpu, memory;
} tare_nvml_utilization;

typedef struct tare_nvml_process {
    unsigned pid;
    unsigned long long usedGpuMemory; /* all ones if unknown */
    unsigned gpuInstanceId, computeInstanceId;
} tare_nvml_process;

typedef struct tare_nvml_pci {
    char busIdLegacy[16];
    unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
    char busId[32];
} tare_nvml_pci;

enum {
    TARE_NVML_ERROR_NO_PERMISSION = 4,
    TARE_NVML_ERROR_INSUFFICIENT_SIZE = 7,
    TARE_NVML_ERROR_DRIVER_NOT_LOADED = 9,
    TARE_NVML_ERROR_FUNCTION_NOT_FOUND = 13,
    TARE_NVML_ERROR_LIB_RM_VERSION_MISMATCH = 18,

    TARE_NVML_CLOCK_SM = 1,
    TARE_NVML_CLOCK_MEM = 2,
    TARE_NVML_TEMPERATURE_GPU = 0,
    TARE_NVML_DEVICE_NAME_V2_BUFFER_SIZE = 96,
    TARE_NVML_DEVICE_UUID_V2_BUFFER_SIZE = 96,
    TARE_NVML_MEMORY_VERSION = 2 << 24 | sizeof(tare_nvml_memory_v2),

    TARE_NVML_POWER_CAP = 0x4,
    TARE_NVML_HARDWARE_SLOWDOWN = 0x8,
    TARE_NVML_SOFTWARE_THERMAL = 0x20,
    TARE_NVML_HARDWARE_THERMAL = 0x40,
    TARE_NVML_POWER_BRAKE = 0x80
};

/* Processes are listed by _v2, since early R535 drivers widened the entries of _v3. */
/* clang-format off */
#define TARE_NVML_QUERY(X, name, ...) \
    X(OPTIONAL, name, NULL, tare_nvml_result, (tare_nvml_device, __VA_ARGS__))
#define TARE_NVML_FUNCTIONS(X) \
    X(REQUIRED, nvmlInit_v2, NULL, tare_nvml_result, (void)) \
    X(REQUIRED, nvmlErrorString, NULL, const char *, (tare_nvml_result)) \
    X(REQUIRED, nvmlDeviceGetCount_v2, NULL, tare_nvml_result, (unsigned *)) \
    X(REQUIRED, nvmlDeviceGetHandleByIndex_v2, NULL, tare_nvml_result, \
      (unsigned, tare_nvml_device *)) \
    X(REQUIRED, nvmlDeviceGetHandleByUUID, NULL, tare_nvml_result, \
      (const char *, tare_nvml_device *)) \
    X(REQUIRED, nvmlDeviceGetHandleByPciBusId_v2, NULL, tare_nvml_result, \
      (const char *, tare_nvml_device *)) \
    X(OPTIONAL, nvmlDeviceGetCurrentClocksEventReasons, \
      "nvmlDeviceGetCurrentClocksThrottleReasons", tare_nvml_result, \
      (tare_nvml_device, unsigned long long *)) \
    TARE_NVML_QUERY(X, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, tare_nvml_device *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMaxMigDeviceCount, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMigDeviceHandleByIndex, unsigned, tare_nvml_device *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetUUID, char *, unsigned) \
    TARE_NVML_QUERY(X, nvmlDeviceGetName, char *, unsigned) \
    TARE_NVML_QUERY(X, nvmlDeviceGetPciInfo_v3, tare_nvml_pci *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetCudaComputeCapability, int *, int *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetNumGpuCores, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMemoryBusWidth, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMemoryInfo, tare_nvml_memory *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMemoryInfo_v2, tare_nvml_memory_v2 *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetUtilizationRates, tare_nvml_utilization *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetClockInfo, unsigned, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMaxClockInfo, unsigned, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetPowerUsage, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetEnforcedPowerLimit, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetTotalEnergyConsumption, unsigned long long *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetTemperature, unsigned, unsigned *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetMPSComputeRunningProcesses_v2, unsigned *, \
                    tare_nvml_process *) \
    TARE_NVML_QUERY(X, nvmlDeviceGetComputeRunningProcesses_v2, unsigned *, tare_nvml_process *)
/* clang-format on */

typedef struct tare_nvml_functions {
    TARE_NVML_FUNCTIONS(TARE_POINTER_FIELD)
} tare_nvml_functions;

/* Call these through TARE_NVML, once tare_nvml_start has succeeded. */
extern tare_nvml_functions tare_nvml;

/* Loads and initialises NVML, once in each process. */
tare_status tare_nvml_start(void);

/* Changes in a forked child, whose inherited device handles may be stale. Never 0. */
unsigned tare_nvml_generation(void);

/* Calls a function that this driver may lack, and gives its result. */
#define TARE_NVML(function, ...)                                                                \
    (tare_nvml.function ? tare_nvml_leave((tare_nvml_enter(), tare_nvml.function(__VA_ARGS__))) \
                        : TARE_NVML_ERROR_FUNCTION_NOT_FOUND)
void tare_nvml_enter(void);
tare_nvml_result tare_nvml_leave(tare_nvml_result result);

/* Turns a result into a status. `action` completes "NVML could not". */
tare_status tare_nvml_check(tare_nvml_result result, const char *action);

/* Starts NVML if need be. The handle lasts as long as the process. */
tare_status tare_nvml_find(tare_nvml_device *out, const char *pci_bus_id);

/* As TARE_GPU_THROTTLING. */
tare_status tare_nvml_slowdowns(double *out, tare_nvml_device device);

/* What is slowing the device's clocks at this moment, as a phrase, or NULL. */
tare_status tare_nvml_throttling(const char **cause, tare_nvml_device device);

#endif
