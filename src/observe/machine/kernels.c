#include "observe/machine/kernels.h"

#include "core/base/error.h"

/* Unrolled loops let the compiler keep an array of vectors in registers. */
#define UNROLLED _Pragma("GCC unroll 32")

/* A prefetcher follows several streams further ahead than it does one. */
enum {
    STREAMS = 4
};

/* There must be as many chains as a multiply-add's latency times the units that do it, and no more
 * than the registers hold. */
/* NOLINTBEGIN(bugprone-macro-parentheses): attributes and type names */
#define DEFINE_KERNELS(set, attributes, bytes, chain_count, multiply_add)                        \
    typedef float set##_vector __attribute__((vector_size(bytes), may_alias));                   \
                                                                                                 \
    attributes static float set##_total(set##_vector vector)                                     \
    {                                                                                            \
        float total = 0;                                                                         \
        for (size_t lane = 0; lane < (bytes) / sizeof(float); lane++)                            \
            total += vector[lane];                                                               \
        return total;                                                                            \
    }                                                                                            \
                                                                                                 \
    attributes static float set##_compound(size_t steps, float rate)                             \
    {                                                                                            \
        set##_vector all = {0}, rates = all + rate, x[chain_count];                              \
        UNROLLED for (int i = 0; i < (chain_count); i++) x[i] = all + (float)(i + 1);            \
        while (steps-- > 0) {                                                                    \
            UNROLLED for (int i = 0; i < (chain_count); i++) x[i] = multiply_add(x[i], rates);   \
        }                                                                                        \
        UNROLLED for (int i = 0; i < (chain_count); i++) all += x[i];                            \
        return set##_total(all);                                                                 \
    }                                                                                            \
                                                                                                 \
    attributes static float set##_sum(const float *values, size_t count)                         \
    {                                                                                            \
        const set##_vector *vectors = (const set##_vector *)values;                              \
        size_t length = count * sizeof(float) / (bytes) / STREAMS;                               \
        set##_vector sums[STREAMS] = {{0}};                                                      \
        for (size_t at = 0; at < length; at += 2) {                                              \
            UNROLLED for (size_t i = 0; i < STREAMS; i++) sums[i] +=                             \
                vectors[i * length + at] + vectors[i * length + at + 1];                         \
        }                                                                                        \
        return set##_total(sums[0] + sums[1] + sums[2] + sums[3]);                               \
    }                                                                                            \
                                                                                                 \
    static const tare_kernels set = {#set, (bytes) / sizeof(float), chain_count, set##_compound, \
                                     set##_sum};
/* NOLINTEND(bugprone-macro-parentheses) */

#define UNFUSED(x, rate) ((x) + (x) * (rate))
DEFINE_KERNELS(portable, , 16, 14, UNFUSED)

#if defined(__x86_64__)
#include <immintrin.h>

#define FUSED_256(x, rate) _mm256_fmadd_ps(x, rate, x)
#define FUSED_512(x, rate) _mm512_fmadd_ps(x, rate, x)
DEFINE_KERNELS(avx2, __attribute__((target("avx2,fma"))), 32, 12, FUSED_256)
DEFINE_KERNELS(avx512, __attribute__((target("avx512f"))), 64, 12, FUSED_512)
#elif defined(__aarch64__)
#include <arm_neon.h>

#define FUSED_128(x, rate) vfmaq_f32(x, x, rate)
DEFINE_KERNELS(neon, , 16, 24, FUSED_128)
#endif

const tare_kernels *tare_kernels_at(size_t index)
{
    const tare_kernels *usable[] = {
#if defined(__x86_64__)
        __builtin_cpu_supports("avx512f") ? &avx512 : NULL,
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &avx2 : NULL,
#elif defined(__aarch64__)
        &neon,
#endif
        &portable
    };

    for (size_t i = 0; i < TARE_COUNT_OF(usable); i++) {
        if (usable[i] && index-- == 0)
            return usable[i];
    }
    return NULL;
}
