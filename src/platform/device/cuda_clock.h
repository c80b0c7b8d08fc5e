#ifndef TARE_PLATFORM_DEVICE_CUDA_CLOCK_H
#define TARE_PLATFORM_DEVICE_CUDA_CLOCK_H

#include <stdatomic.h>

#include "platform/device/clock.h"
#include "platform/device/cuda_driver.h"
#include "platform/device/nvml.h"

typedef struct tare_cuda_clock {
    tare_clock clock;
    int device;
    tare_cu_context context; /* its stream's, or else the primary one, which frameworks share */
    char label[16], model[96];

    /* Made when a benchmark first needs them: */
    tare_cu_address flush_buffer;
    atomic_uint *gate; /* host memory that the device watches: the holds released so far */
    unsigned holds;
    tare_nvml_device nvml_device;
} tare_cuda_clock;

typedef struct tare_cuda_scope {
    unsigned capture_mode;
} tare_cuda_scope;

/* Makes the clock's context current. The caller's thread is left as it was found. */
tare_status tare_cuda_enter(tare_cuda_scope *scope, const tare_clock *clock);
/* Undoes that, and passes `status` on. */
tare_status tare_cuda_leave(tare_cuda_scope *scope, tare_status status);

extern const tare_device_ops tare_cuda_device_ops;

#endif
