/* AVX-512 with VNNI. Where a processor has it, so has the user's BLAS, and a narrower baseline
 * would inflate every speed-up. */
#include "ml/quant/kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define LANES 16
#define ACCUMULATORS 16
#define FLOAT_BATCH 8
#define INTEGER_BATCH 8
#define MOST_INTEGER_VECTORS 4
#define BYTE_BIAS 0

typedef __m512 floats;
typedef int32_t words __attribute__((vector_size(64)));

#define load_halves(halves) _mm512_cvtph_ps(_mm256_load_si256((const __m256i *)(halves)))
#define load_bytes(bytes) ((words)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(bytes))))
#define multiply_add _mm512_fmadd_ps
#define to_floats(integers) _mm512_cvtepi32_ps((__m512i)(integers))
#define look_up(bytes, ...)                                                         \
    ((words)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_setr_epi8(__VA_ARGS__)), \
                                (__m512i)(bytes)))
#define multiply_bytes(part, codes, inputs) \
    ((words)_mm512_dpbusd_epi32((__m512i)(part), (__m512i)(codes), (__m512i)(inputs)))

#include "ml/quant/kernel_dot.h"

#include "ml/quant/kernel_blocks.h"
#include "ml/quant/kernel_loops.h"

const tare_kernel_set tare_avx512_kernels = {
    "avx512", FLOAT_BATCH,  INTEGER_BATCH, TARE_INPUT_BYTES, TARE_INPUT_BYTES,
    multiply, round_inputs, read_codes,    multiply_blocks,  round_blocks};
#endif
