/* A double of NVML for the devices of fake_cuda.h. It has only the older name for the reasons, as
 * drivers before CUDA 12.2 do. */
#include <stdlib.h>
#include <string.h>

#include "fake_cuda.h"

enum {
    UNINITIALIZED = 1,
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6
};

unsigned long long fake_nvml_reasons[FAKE_CUDA_DEVICES];
unsigned fake_nvml_error;
static bool started;

unsigned nvmlInit_v2(void)
{
    started = true;
    return 0;
}

const char *nvmlErrorString(unsigned result)
{
    return result == NOT_SUPPORTED ? "Not Supported" : "Unknown Error";
}

unsigned nvmlDeviceGetHandleByPciBusId_v2(const char *id, unsigned long long **device)
{
    const char *colon = strchr(id, ':');
    unsigned long bus = colon ? strtoul(colon + 1, NULL, 16) : FAKE_CUDA_DEVICES;

    if (!started || bus >= FAKE_CUDA_DEVICES)
        return started ? NOT_FOUND : UNINITIALIZED;
    *device = &fake_nvml_reasons[bus];
    return 0;
}

unsigned nvmlDeviceGetCurrentClocksThrottleReasons(const unsigned long long *device,
                                                   unsigned long long *reasons)
{
    *reasons = *device;
    return fake_nvml_error;
}
