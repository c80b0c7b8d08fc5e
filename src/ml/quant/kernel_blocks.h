/* The vector kernels of GGUF's formats. Besides what kernel_loops.h needs, an instruction set
 * defines `multiply_steps` and ADDS_OFFSETS, as in kernel_dot.h. */
#ifndef TARE_ML_QUANT_KERNEL_BLOCKS_H
#define TARE_ML_QUANT_KERNEL_BLOCKS_H

#include "ml/quant/kernel_records.h"

INLINED void prefetch_record(const tare_tile *tile, patch at, size_t ahead)
{
    size_t panels = at.vectors / PANEL_VECTORS;
    size_t lines = at.batch == 1 ? at.bits + 1 : tile->ahead_step / TARE_BLOCK_BYTES + 1;

    for (size_t line = 0; line < lines; line++) {
        EACH (panel, panels)
            __builtin_prefetch(tile->codes[at.first / PANEL_VECTORS + panel] + ahead +
                               line * TARE_BLOCK_BYTES + BYTES_IN_FLIGHT / panels);
    }
}

INLINED void multiply_record(floats totals[][TILE_VECTORS], const tare_tile *tile, patch at,
                             size_t chunk)
{
    size_t parts = at.format == TARE_SCHEME_Q6_K ? 2 : 1;

    EACH (part, parts) {
        words sums[MOST_BATCH][TILE_VECTORS];
        EACH (row, at.batch)
            EACH (vector, at.vectors)
                sums[row][vector] = (words){0};
        multiply_steps(sums, tile, at, chunk, part * STEPS / parts, STEPS / parts);
        EACH (vector, at.vectors) {
            BEGIN_STEP();
            floats scales = load_scales(tile, at, vector, chunk, part);
            floats mins =
                at.format == TARE_SCHEME_Q4_K ? load_mins(tile, at, vector, chunk) : scales;
            EACH (row, at.batch) {
                const tare_input_block *block = block_of(tile, row, chunk);
                floats *total = &totals[row][vector];
                words sum = sums[row][vector];
                if (at.format == TARE_SCHEME_Q4_K)
                    *total = multiply_add(mins, block->negated_sum - (floats){0}, *total);
                else if (!ADDS_OFFSETS(at.format))
                    sum += block->offsets[part];
                *total = multiply_add(to_floats(sum), scales * block->scale, *total);
            }
        }
    }
}

INLINED size_t multiply_records(const tare_tile *given, tare_scheme format, size_t batch)
{
    const tare_tile tile = *given; /* which no store of a sum can change */
    patch at = {tare_code_bits(format), batch, vectors_for(batch, MOST_INTEGER_VECTORS), 0, format};

    for (; at.first < tile.panels * PANEL_VECTORS; at.first += at.vectors) {
        floats totals[MOST_BATCH][TILE_VECTORS];
        size_t ahead = tile.ahead;
        EACH (row, at.batch)
            EACH (vector, at.vectors)
                totals[row][vector] = (floats){0};
        for (size_t chunk = tile.first_chunk; chunk < tile.end_chunk;
             chunk++, ahead += tile.ahead_step) {
            prefetch_record(&tile, at, ahead);
            multiply_record(totals, &tile, at, chunk);
        }
        EACH (row, at.batch)
            EACH (vector, at.vectors)
                *sum_of(&tile, at, row, vector) += totals[row][vector];
    }
    return batch;
}

#define DEFINE_FORMAT(name)                                                                       \
    __attribute__((noinline)) static size_t multiply_##name(const tare_tile *tile, size_t batch)  \
    {                                                                                             \
        return batch >= INTEGER_BATCH ? multiply_records(tile, TARE_SCHEME_##name, INTEGER_BATCH) \
               : batch >= 4           ? multiply_records(tile, TARE_SCHEME_##name, 4)             \
               : batch >= 2           ? multiply_records(tile, TARE_SCHEME_##name, 2)             \
                                      : multiply_records(tile, TARE_SCHEME_##name, 1);                      \
    }
DEFINE_FORMAT(Q8_0)
DEFINE_FORMAT(Q5_0)
DEFINE_FORMAT(Q4_0)
DEFINE_FORMAT(Q4_K)
DEFINE_FORMAT(Q6_K)
DEFINE_FORMAT(MXFP4)

static size_t multiply_blocks(const tare_tile *tile, size_t batch)
{
    static size_t (*const by_format[])(const tare_tile *, size_t) = {
        multiply_Q8_0, multiply_Q5_0, multiply_Q4_0, multiply_Q4_K, multiply_Q6_K, multiply_MXFP4};

    return by_format[tile->format - TARE_SCHEME_Q8_0](tile, batch);
}

#endif
