/* NEON with the dot product of Armv8.2, which takes both sides as signed. */
#include "ml/quant/kernel.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#define LANES 4
#define ACCUMULATORS 16
#define FLOAT_BATCH 4
#define INTEGER_BATCH 4
#define MOST_INTEGER_VECTORS 8
#define BYTE_BIAS 128

typedef float32x4_t floats;
typedef int32x4_t words;

#define load_halves(halves) vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(halves)))
#define load_bytes(bytes) ((words){(bytes)[0], (bytes)[1], (bytes)[2], (bytes)[3]})
#define multiply_add(a, b, sum) vfmaq_f32(sum, a, b)
#define to_floats vcvtq_f32_s32
#define look_up(bytes, ...) ((words)vqtbl1q_u8((uint8x16_t){__VA_ARGS__}, (uint8x16_t)(bytes)))
#define multiply_bytes(part, codes, inputs) \
    vdotq_s32(part, vreinterpretq_s8_s32(codes), vreinterpretq_s8_s32(inputs))

#include "ml/quant/kernel_dot.h"

#include "ml/quant/kernel_blocks.h"
#include "ml/quant/kernel_loops.h"

const tare_kernel_set tare_neon_kernels = {
    "neon",   FLOAT_BATCH,  INTEGER_BATCH, TARE_INPUT_BYTES, TARE_INPUT_BYTES,
    multiply, round_inputs, read_codes,    multiply_blocks,  round_blocks};
#endif
