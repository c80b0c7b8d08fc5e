/* Rounding a row of inputs to int8. It is plain C, which each kernel's file vectorises for itself.
 */
#ifndef TARE_ML_QUANT_ROUNDING_H
#define TARE_ML_QUANT_ROUNDING_H

#include <stdlib.h>

#include "core/base/half.h"
#include "ml/quant/block_format.h"
#include "ml/quant/kernel.h"

static const float least_magnitude = 0x1p-120F; /* whose inverse is still finite */

static float largest_magnitude(const float *inputs, size_t count)
{
    int32_t largest = 0; /* as an integer, NaN is above infinity */

    for (size_t i = 0; i < count; i++) {
        int32_t bits = (int32_t)(tare_bits_of(inputs[i]) & INT32_MAX);
        largest = bits > largest ? bits : largest;
    }
    return tare_float_of((uint32_t)largest);
}

static inline void write_digits(int8_t *restrict out, const int8_t *restrict bytes)
{
    for (size_t i = 0; i < TARE_CHUNK_COLUMNS; i++) {
        out[i] = (int8_t)(((bytes[i] + 8) & 15) - 8);
        out[TARE_CHUNK_COLUMNS + i] = (int8_t)((bytes[i] + 8) >> 4);
    }
}

static inline void write_tables(uint32_t *restrict out, const int8_t *restrict bytes)
{
    for (size_t pair = 0; pair < TARE_CHUNK_COLUMNS / 8; pair++) {
        for (size_t i = 0; i < 4; i++) {
            int low = (int)bytes[8 * pair + i], high = (int)bytes[8 * pair + 4 + i];
            out[4 * pair + i] = (uint32_t)abs(low) * (low > 0 ? 0x01000100 : 0x00010001) +
                                (uint32_t)abs(high) * (high > 0 ? 0x01010000 : 0x00000101);
        }
    }
}

static float round_inputs(void *restrict out, int32_t *restrict totals,
                          const float *restrict inputs, size_t count, tare_input_form form)
{
    float largest = largest_magnitude(inputs, count),
          inverse = 127 / fmaxf(largest, least_magnitude);

    totals[0] = 0;
    for (size_t first = 0; first < count; first += TARE_CHUNK_COLUMNS, totals++) {
        int8_t bytes[TARE_CHUNK_COLUMNS];
        int32_t sum = 0, magnitude = 0;
        for (size_t i = 0; i < TARE_CHUNK_COLUMNS; i++) {
            float steps = inputs[first + i] * inverse;
            bytes[i] = (int8_t)tare_bits_of(steps + TARE_ROUNDER);
            sum += bytes[i];
            magnitude += abs(bytes[i]);
        }
        totals[1] = totals[0] + (form == TARE_INPUT_TABLES ? magnitude : sum);
        if (form == TARE_INPUT_BYTES)
            memcpy((int8_t *)out + first, bytes, sizeof bytes);
        else if (form == TARE_INPUT_DIGITS)
            write_digits((int8_t *)out + 2 * first, bytes);
        else
            write_tables((uint32_t *)out + first / 2, bytes);
    }
    return isfinite(largest) ? 1 / inverse : NAN;
}

/* BYTE_BIAS is what the kernels take from an 8-bit code. */
static void round_blocks(void *restrict out, tare_input_block *restrict blocks,
                         const float *restrict inputs, size_t count, tare_input_form form,
                         tare_scheme format)
{
    int zero = tare_zero_code(format) - (format == TARE_SCHEME_Q8_0) * BYTE_BIAS;

    for (size_t first = 0; first < count; first += TARE_CHUNK_COLUMNS, blocks++) {
        float largest = largest_magnitude(inputs + first, TARE_CHUNK_COLUMNS);
        float inverse = 127 / (largest > least_magnitude ? largest : least_magnitude);
        int8_t bytes[TARE_CHUNK_COLUMNS];
        int32_t sums[2] = {0, 0};
        for (size_t i = 0; i < TARE_CHUNK_COLUMNS; i++) {
            float steps = inputs[first + i] * inverse;
            bytes[i] = (int8_t)tare_bits_of(steps + TARE_ROUNDER);
        }
        for (size_t i = 0; i < TARE_CHUNK_COLUMNS / 2; i++) {
            sums[0] += bytes[i];
            sums[1] += bytes[TARE_CHUNK_COLUMNS / 2 + i];
        }
        blocks->scale = isfinite(largest) ? 1 / inverse : NAN;
        blocks->negated_sum = -blocks->scale * (float)(sums[0] + sums[1]);
        blocks->offsets[0] = -zero * (format == TARE_SCHEME_Q6_K ? sums[0] : sums[0] + sums[1]);
        blocks->offsets[1] = -zero * sums[1];
        for (size_t half = 0; half < 2 && format == TARE_SCHEME_Q6_K; half++) {
            int sum = 0;
            for (size_t i = 16 * half; i < 16 * half + 16; i += 4)
                sum += bytes[i] + bytes[i + 1];
            blocks->pair_offsets[half][0] = (int16_t)(-zero * sum);
            blocks->pair_offsets[half][1] = (int16_t)(-zero * (sums[half] - sum));
        }
        if (form == TARE_INPUT_BYTES)
            memcpy((int8_t *)out + first, bytes, sizeof bytes);
        else
            write_digits((int8_t *)out + 2 * first, bytes);
    }
}

#endif
