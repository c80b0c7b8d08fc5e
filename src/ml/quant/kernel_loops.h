/* The vector kernels, written once. Besides what kernel_patch.h needs, an instruction set defines:
 *
 *   FLOAT_BATCH, INTEGER_BATCH   the most rows of inputs at once
 *   ACCUMULATORS                 how many vectors may hold sums
 *   MOST_INTEGER_VECTORS         of a tile at once
 *   multiply_chunk, BYTE_BIAS    as in kernel_dot.h
 *   load_halves, load_bytes, multiply_add, to_floats */
#ifndef TARE_ML_QUANT_KERNEL_LOOPS_H
#define TARE_ML_QUANT_KERNEL_LOOPS_H

#include "ml/quant/kernel_patch.h"
#include "ml/quant/rounding.h"

INLINED floats load_column(const tare_tile *tile, patch at, size_t vector, size_t column)
{
    const void *panel = tile->codes[panel_of(at, vector)];
    size_t place = column * TARE_PANEL_ROWS + lane_of(vector);

    if (at.bits == 32)
        return *(const loose_floats *)((const float *)panel + place);
    return load_halves((const uint16_t *)panel + place);
}

INLINED void multiply_floats(const tare_tile *tile, patch at)
{
    floats sums[MOST_BATCH][TILE_VECTORS];
    size_t ahead = tile->ahead;

    EACH (row, at.batch)
        EACH (vector, at.vectors)
            sums[row][vector] = (floats){0};
    for (size_t pair = tile->first_chunk * TARE_CHUNK_COLUMNS;
         pair < tile->end_chunk * TARE_CHUNK_COLUMNS; pair += 2) {
        EACH (i, 2) {
            if (i < at.bits / 16)
                prefetch(tile, at, &ahead);
            EACH (row, at.batch) {
                float input = ((const float *)(tile->inputs + row * tile->input_stride))[pair + i];
                EACH (vector, at.vectors)
                    sums[row][vector] = multiply_add(load_column(tile, at, vector, pair + i),
                                                     input - (floats){0}, sums[row][vector]);
            }
        }
    }
    EACH (row, at.batch)
        EACH (vector, at.vectors)
            *sum_of(tile, at, row, vector) += sums[row][vector];
}

INLINED void multiply_group(const tare_tile *tile, patch at, size_t unit, size_t first, size_t end,
                            size_t *ahead)
{
    words sums[MOST_BATCH][TILE_VECTORS];

    EACH (row, at.batch)
        EACH (vector, at.vectors)
            sums[row][vector] = (words){0};
    for (size_t chunk = first; chunk < end; chunk++)
        multiply_chunk(sums, tile, at, chunk, ahead);
    EACH (vector, at.vectors) {
        size_t panel = panel_of(at, vector), place = unit + lane_of(vector);
        words zeros = load_bytes(tile->zeros[panel] + place) - (at.bits == 8) * BYTE_BIAS;
        floats scales = *(const loose_floats *)(tile->scales[panel] + place);
        EACH (row, at.batch) {
            const int32_t *totals = tile->totals + row * tile->total_stride;
            words centred =
                sums[row][vector] * (at.bits == 1 ? 2 : 1) - zeros * (totals[end] - totals[first]);
            loose_floats *sum = sum_of(tile, at, row, vector);
            *sum = multiply_add(to_floats(centred), scales, *sum);
        }
    }
}

INLINED void multiply_integers(const tare_tile *tile, patch at)
{
    size_t ahead = tile->ahead, group = tile->first_chunk / tile->group_chunks;

    for (size_t first = tile->first_chunk, end; first < tile->end_chunk; first = end, group++) {
        end = (group + 1) * tile->group_chunks;
        end = end < tile->end_chunk ? end : tile->end_chunk;
        multiply_group(tile, at, group * TARE_PANEL_ROWS, first, end, &ahead);
    }
}

INLINED size_t multiply_batch(const tare_tile *given, size_t bits, size_t batch)
{
    const tare_tile tile = *given; /* which no store of a sum can change */
    patch at = {bits, batch, vectors_for(batch, bits > 8 ? TILE_VECTORS : MOST_INTEGER_VECTORS)};

    for (; at.first < tile.panels * PANEL_VECTORS; at.first += at.vectors) {
        if (bits > 8)
            multiply_floats(&tile, at);
        else
            multiply_integers(&tile, at);
    }
    return batch;
}

#define DEFINE_WIDTH(bits, most)                                                                 \
    __attribute__((noinline)) static size_t multiply_##bits(const tare_tile *tile, size_t batch) \
    {                                                                                            \
        return batch >= (most) ? multiply_batch(tile, bits, most)                                \
               : batch >= 4    ? multiply_batch(tile, bits, 4)                                   \
               : batch >= 2    ? multiply_batch(tile, bits, 2)                                   \
                               : multiply_batch(tile, bits, 1);                                     \
    }
DEFINE_WIDTH(32, FLOAT_BATCH)
DEFINE_WIDTH(16, FLOAT_BATCH)
DEFINE_WIDTH(8, INTEGER_BATCH)
DEFINE_WIDTH(4, INTEGER_BATCH)
DEFINE_WIDTH(2, INTEGER_BATCH)
DEFINE_WIDTH(1, INTEGER_BATCH)

static size_t multiply(const tare_tile *tile, size_t batch)
{
    static size_t (*const by_width[])(const tare_tile *, size_t) = {
        multiply_1, multiply_2, multiply_4, multiply_8, multiply_16, multiply_32};

    return by_width[__builtin_ctz(tile->bits)](tile, batch);
}

static void read_codes(const tare_tile *tile)
{
    patch at = {.vectors = TILE_VECTORS};
    size_t ahead = tile->ahead;

    for (size_t block = tile->first_chunk * tile->bits; block < tile->end_chunk * tile->bits;
         block++) {
        prefetch(tile, at, &ahead);
        EACH (vector, TILE_VECTORS)
            (void)*(const volatile unsigned_words *)(tile->codes[panel_of(at, vector)] +
                                                     block * TARE_BLOCK_BYTES +
                                                     4 * lane_of(vector));
    }
}

#endif
