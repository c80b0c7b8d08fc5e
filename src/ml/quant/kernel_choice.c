#include "core/base/error.h"
#include "ml/quant/kernel.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

const tare_kernel_set *tare_kernel_set_at(size_t index)
{
    const tare_kernel_set *usable[] = {
#if defined(__x86_64__)
        __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw")
            ? &tare_avx512_kernels
            : NULL,
        /* Every processor with both also converts halves. */
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &tare_avx2_kernels : NULL,
#elif defined(__aarch64__)
        getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? &tare_neon_kernels : NULL,
#endif
        &tare_portable_kernels
    };

    for (size_t i = 0; i < TARE_COUNT_OF(usable); i++) {
        if (usable[i] && index-- == 0)
            return usable[i];
    }
    return NULL;
}
