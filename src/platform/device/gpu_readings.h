/* NVML's answers in base units. A failure leaves `out` alone. */
#ifndef TARE_PLATFORM_DEVICE_GPU_READINGS_H
#define TARE_PLATFORM_DEVICE_GPU_READINGS_H

#include <tare/gpu.h>

#include "platform/device/nvml.h"

/* `board` is `device` itself, unless that is a MIG instance. */
tare_status tare_read_gpu(double *out, tare_nvml_device device, tare_nvml_device board,
                          tare_gpu_reading reading);

tare_status tare_read_gpu_processes(double *out, tare_nvml_device device, const int *pids,
                                    size_t pid_count);

#endif
