#include "platform/device/cuda_driver.h"

#include "core/base/error.h"

tare_cuda_driver tare_cuda;

static const tare_symbol symbols[] = {TARE_CUDA_FUNCTIONS(TARE_SYMBOL_ROW)};
static tare_library library = {
    .file = "libcuda.so.1",
    .remedy = "CUDA is unavailable: no NVIDIA driver was found. Install one, or in a container "
              "pass the GPU through",
    .symbols = symbols,
    .symbol_count = TARE_COUNT_OF(symbols),
    .pointers = &tare_cuda};

/* The toolkit's stub library leaves the name unset. */
static const char *name_of(tare_cu_result result)
{
    const char *name = NULL;

    tare_cuda.cuGetErrorName(result, &name);
    return name ? name : "an unknown error";
}

static const char *why_not_started(tare_cu_result result)
{
    switch (result) {
    case TARE_CUDA_ERROR_NO_DEVICE:
        return "the NVIDIA driver finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES";
    case TARE_CUDA_ERROR_STUB_LIBRARY:
        return "libcuda.so.1 is the toolkit's stub. Take its folder out of LD_LIBRARY_PATH";
    case TARE_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
        return "the NVIDIA library and kernel module differ in version. Reboot, or reinstall them";
    case TARE_CUDA_ERROR_NOT_INITIALIZED:
        return "the driver did not start, as in a process forked after its parent used CUDA. "
               "Start workers by spawning";
    default:
        return name_of(result);
    }
}

tare_status tare_cuda_start(void)
{
    TARE_TRY(tare_library_load(&library));

    tare_cu_result result = tare_cuda.cuInit(0);
    if (result == 0)
        return TARE_OK;
    return tare_fail(TARE_ERR_UNAVAILABLE, "CUDA is unavailable: %s (error %u)",
                     why_not_started(result), result);
}

tare_status tare_cuda_check(tare_cu_result result, const char *action)
{
    const char *advice = "";

    if (result == 0)
        return TARE_OK;
    if (result == TARE_CUDA_ERROR_ILLEGAL_ADDRESS)
        advice = ". Work queued earlier has crashed, and this process cannot use CUDA again";
    else if (result == TARE_CUDA_ERROR_OUT_OF_MEMORY)
        advice = ". Free some of the device's memory";
    return tare_fail(TARE_ERR_DEVICE, "CUDA could not %s: %s (error %u)%s", action, name_of(result),
                     result, advice);
}
