#include "base/error.h"
#include "device/clock.h"

tare_status tare_cuda_clock_open(tare_clock **out, int index, void *stream)
{
    (void)out, (void)index, (void)stream;
    return tare_fail(TARE_ERR_UNAVAILABLE, "this build has no CUDA clock");
}
