#include "platform/device/opencl_driver.h"

#include <stdatomic.h>
#include <unistd.h>

#include "core/base/error.h"

enum {
    MOST_LISTED = 64
};

tare_opencl_driver tare_opencl;

static const tare_symbol symbols[] = {TARE_OPENCL_FUNCTIONS(TARE_SYMBOL_ROW)};
static tare_library library = {
    .file = "libOpenCL.so.1",
    .remedy = "OpenCL is unavailable: install its loader, such as ocl-icd-libopencl1, and a driver",
    .symbols = symbols,
    .symbol_count = TARE_COUNT_OF(symbols),
    .pointers = &tare_opencl};

/* A driver's threads do not exist in the child of a fork, so waiting for them would never end. */
tare_status tare_opencl_start(void)
{
    static atomic_int owner;
    int first = 0;

    TARE_TRY(tare_library_load(&library));
    if (atomic_compare_exchange_strong(&owner, &first, getpid()) || first == getpid())
        return TARE_OK;
    return tare_fail(TARE_ERR_UNAVAILABLE,
                     "OpenCL was started before this process was forked, so it "
                     "cannot be used here. Start workers by spawning");
}

tare_status tare_opencl_check(int32_t result, const char *action)
{
    if (result == 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_DEVICE, "OpenCL could not %s (error %d)", action, result);
}

tare_status tare_opencl_find_device(void **out, int index)
{
    void *platforms[MOST_LISTED], *devices[MOST_LISTED];
    uint32_t platform_count = 0;
    int seen = 0;

    /* Having no platform, or a platform with no device, is reported as an error. */
    if (tare_opencl.clGetPlatformIDs(MOST_LISTED, platforms, &platform_count) != 0)
        platform_count = 0;
    for (uint32_t i = 0; i < platform_count && i < MOST_LISTED; i++) {
        uint32_t count = 0;
        if (tare_opencl.clGetDeviceIDs(platforms[i], TARE_CL_DEVICE_TYPE_ALL, MOST_LISTED, devices,
                                       &count) != 0)
            continue;
        for (uint32_t j = 0; j < count && j < MOST_LISTED; j++) {
            *out = devices[j];
            if (seen++ == index)
                return TARE_OK;
        }
    }
    if (seen == 0)
        return tare_fail(TARE_ERR_UNAVAILABLE,
                         "OpenCL finds no device: install the vendor's driver, or pocl-opencl-icd "
                         "to use the CPU");
    return tare_fail(TARE_ERR_UNAVAILABLE, "there is no opencl:%d: OpenCL sees %d device%s", index,
                     seen, seen == 1 ? "" : "s");
}
