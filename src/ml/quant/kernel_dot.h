/* Multiplying a chunk where an instruction, `multiply_bytes`, adds four products of bytes to each
 * 32-bit lane. BYTE_BIAS is what it needs taken from an 8-bit code. */
#ifndef TARE_ML_QUANT_KERNEL_DOT_H
#define TARE_ML_QUANT_KERNEL_DOT_H

#include "ml/quant/kernel_records.h"

INLINED void multiply_chunk(words sums[][TILE_VECTORS], const tare_tile *tile, patch at,
                            size_t chunk, size_t *ahead)
{
    /* A few sums would each wait for its last product, so odd steps get their own. */
    bool alternates = 4 * at.vectors <= ACCUMULATORS && at.batch == 1;
    words odd[TILE_VECTORS] = {{0}};

    EACH (step, STEPS) {
        if (at.batch > 1)
            BEGIN_STEP();
        if (step * at.bits % 8 == 0)
            prefetch(tile, at, ahead);
        EACH (row, at.batch) {
            words inputs = load_inputs(tile, row, chunk * TARE_CHUNK_COLUMNS + 4 * step);
            EACH (vector, at.vectors) {
                words *sum = alternates && step % 2 ? &odd[vector] : &sums[row][vector];
                words codes = load_codes(tile, at, vector, chunk, step, 1);
                *sum = multiply_bytes(
                    *sum, at.bits == 8 ? codes ^ (int32_t)(0x01010101U * BYTE_BIAS) : codes,
                    inputs);
            }
        }
    }
    EACH (vector, at.vectors)
        sums[0][vector] += odd[vector];
}

/* Whether multiply_steps takes the zero code out of its sums. */
#define ADDS_OFFSETS(format) false

/* `count` steps of a record, from step `first`. */
INLINED void multiply_steps(words sums[][TILE_VECTORS], const tare_tile *tile, patch at,
                            size_t chunk, size_t first, size_t count)
{
    EACH (i, count) {
        if (at.batch > 1)
            BEGIN_STEP();
        EACH (row, at.batch) {
            words inputs = load_inputs(tile, row, chunk * TARE_CHUNK_COLUMNS + 4 * (first + i));
            EACH (vector, at.vectors) {
                words values =
                    load_values(record_of(tile, at, vector, chunk), at, vector, first + i);
                sums[row][vector] = multiply_bytes(
                    sums[row][vector],
                    at.bits == 8 ? values ^ (int32_t)(0x01010101U * BYTE_BIAS) : values, inputs);
            }
        }
    }
}

#endif
