/* What tare itself never calls, but a test needs in order to run unchanged on a real GPU. */
#include "fake_streams.h"

tare_cu_result cuCtxSynchronize(void);

tare_cu_result cuStreamCreate(void **stream, unsigned flags)
{
    (void)flags;
    *stream = fake_cuda_stream(current_device());
    return 0;
}

/* As on a real device, loading waits for what is running. */
tare_cu_result cuModuleLoadData(const void **module, const void *image)
{
    *module = image;
    return cuCtxSynchronize();
}

tare_cu_result cuModuleGetFunction(const void **function, const void *module, const char *name)
{
    (void)name;
    *function = module;
    return 0;
}

tare_cu_result cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                              unsigned block_x, unsigned block_y, unsigned block_z,
                              unsigned shared_bytes, void *stream, void **arguments, void **extra)
{
    if (!function || !(grid_x && grid_y && grid_z && block_x && block_y && block_z) ||
        shared_bytes || extra)
        return 1;
    fake_cuda_queue(stream, *(int64_t *)arguments[0]);
    return 0;
}
