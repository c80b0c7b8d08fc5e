#ifndef TARE_ML_QUANT_MULTIPLIER_H
#define TARE_ML_QUANT_MULTIPLIER_H

#include "ml/quant/kernel.h"
#include "ml/quant/thread_pool.h"

struct tare_multiplier {
    const tare_kernel_set *kernels;
    size_t threads;
    tare_thread_pool *pool;
    uint8_t *scratch;
    size_t scratch_bytes;
};

/* Loads the codes as a product does, and computes nothing. */
void tare_multiplier_read(tare_multiplier *multiplier, const tare_quantized *matrix);

/* Removes a matrix from every cache. All threads take part, which also leaves them awake. */
void tare_multiplier_evict(tare_multiplier *multiplier, const tare_quantized *matrix);

#endif
