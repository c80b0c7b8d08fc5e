/* The loops that saturate a core's arithmetic and its path to memory, for each instruction set. */
#ifndef TARE_OBSERVE_MACHINE_KERNELS_H
#define TARE_OBSERVE_MACHINE_KERNELS_H

#include <tare/base.h>

enum {
    TARE_KERNEL_BLOCK = 256 /* floats */
};

typedef struct tare_kernels {
    const char *name;
    size_t lanes;  /* floats in a vector */
    size_t chains; /* vectors that are worked on side by side */
    /* `steps` times x += x * rate, in each lane of each chain. Chain i starts at i + 1. Returns the
     * sum of them all. */
    float (*compound)(size_t steps, float rate);
    /* `values` is aligned to 64 bytes, and `count` a multiple of TARE_KERNEL_BLOCK. */
    float (*sum)(const float *values, size_t count);
} tare_kernels;

/* Those that this processor can run, the widest first. NULL past the last. */
const tare_kernels *tare_kernels_at(size_t index);

#endif
