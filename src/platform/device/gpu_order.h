/* Which GPUs CUDA shows, and in what order. NVML has an order of its own and shows them all. */
#ifndef TARE_PLATFORM_DEVICE_GPU_ORDER_H
#define TARE_PLATFORM_DEVICE_GPU_ORDER_H

#include "platform/device/nvml.h"

enum {
    TARE_MAX_GPUS = 64
};

typedef struct tare_gpu_order {
    char uuids[TARE_MAX_GPUS][TARE_NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    size_t count;
    bool guessed;
} tare_gpu_order;

/* Asks CUDA, if this process has started it already. False if not, or if the answer is no use. */
bool tare_ask_cuda_for_order(tare_gpu_order *out);

/* Follows CUDA's rules for `visible`, a value of CUDA_VISIBLE_DEVICES or NULL. Fails if that
 * leaves no GPU. NVML must have been started. */
tare_status tare_infer_gpu_order(tare_gpu_order *out, const char *visible);

#endif
