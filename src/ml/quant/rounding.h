/* Rounding a row of inputs to int8. It is plain C, which each kernel's file vectorises for itself.
 */
#ifndef TARE_ML_QUANT_ROUNDING_H
#define TARE_ML_QUANT_ROUNDING_H

#include <stdlib.h>

#include "core/base/half.h"
#include "ml/quant/kernel.h"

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
    const float rounder = 0x1.8p23F; /* adding it leaves the nearest integer in the low bits */
    const float least_magnitude = 0x1p-120F; /* whose inverse is still finite */
    float largest = largest_magnitude(inputs, count),
          inverse = 127 / fmaxf(largest, least_magnitude);

    totals[0] = 0;
    for (size_t first = 0; first < count; first += TARE_CHUNK_COLUMNS, totals++) {
        int8_t bytes[TARE_CHUNK_COLUMNS];
        int32_t sum = 0, magnitude = 0;
        for (size_t i = 0; i < TARE_CHUNK_COLUMNS; i++) {
            float steps = inputs[first + i] * inverse;
            bytes[i] = (int8_t)tare_bits_of(steps + rounder);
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

#endif
