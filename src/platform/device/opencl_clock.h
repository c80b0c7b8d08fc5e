#ifndef TARE_PLATFORM_DEVICE_OPENCL_CLOCK_H
#define TARE_PLATFORM_DEVICE_OPENCL_CLOCK_H

#include "platform/device/clock.h"
#include "platform/device/opencl_driver.h"

typedef struct tare_opencl_clock {
    tare_clock clock;
    void *device, *context;
    bool owns_queue; /* and its context */
    char label[16], model[256];

    /* Made when a benchmark needs them: */
    void *flush_buffer;
    void *gate; /* the user event of the latest hold */
} tare_opencl_clock;

extern const tare_device_ops tare_opencl_device_ops;

#endif
