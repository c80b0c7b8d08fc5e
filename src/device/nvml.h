/* NVIDIA's management library, which needs no CUDA context. Any one reading may be missing on a
 * device, so every failure here is TARE_ERR_UNAVAILABLE, with the reason. */
#ifndef TARE_DEVICE_NVML_H
#define TARE_DEVICE_NVML_H

#include "device/library.h"

typedef unsigned tare_nvml_result;
typedef struct nvmlDevice_st *tare_nvml_device;

/* clang-format off */
#define TARE_NVML_FUNCTIONS(X) \
    X(REQUIRED, nvmlInit_v2, NULL, tare_nvml_result, (void)) \
    X(REQUIRED, nvmlErrorString, NULL, const char *, (tare_nvml_result)) \
    X(REQUIRED, nvmlDeviceGetHandleByPciBusId_v2, NULL, tare_nvml_result, \
      (const char *, tare_nvml_device *)) \
    X(REQUIRED, nvmlDeviceGetCurrentClocksEventReasons, \
      "nvmlDeviceGetCurrentClocksThrottleReasons", tare_nvml_result, \
      (tare_nvml_device, unsigned long long *))
/* clang-format on */

/* Starts NVML if need be. The handle lasts as long as the process. */
tare_status tare_nvml_find(tare_nvml_device *out, const char *pci_bus_id);

/* What is slowing the device's clocks at this moment, as a phrase, or NULL. */
tare_status tare_nvml_throttling(const char **cause, tare_nvml_device device);

#endif
