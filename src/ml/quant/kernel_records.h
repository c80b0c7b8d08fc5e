/* Loading the records of block_matrix.h into vectors. An instruction set defines `look_up`, which
 * replaces each byte with that entry of a table of 16. */
#ifndef TARE_ML_QUANT_KERNEL_RECORDS_H
#define TARE_ML_QUANT_KERNEL_RECORDS_H

#include "ml/quant/block_matrix.h"
#include "ml/quant/kernel_patch.h"

typedef uint32_t loose_words __attribute__((vector_size(4 * LANES), aligned(1), may_alias));

INLINED const uint8_t *record_of(const tare_tile *tile, patch at, size_t vector, size_t chunk)
{
    return tile->codes[panel_of(at, vector)] + tare_record_at(at.format, chunk);
}

INLINED const tare_input_block *block_of(const tare_tile *tile, size_t row, size_t chunk)
{
    return tile->blocks + row * tile->total_stride + chunk;
}

INLINED unsigned_words load_plane(const uint8_t *record, size_t block, size_t vector)
{
    return (unsigned_words)((
        const loose_words *)(record + block * TARE_BLOCK_BYTES))[vector % PANEL_VECTORS];
}

/* The unsigned values of four columns. */
INLINED words load_values(const uint8_t *record, patch at, size_t vector, size_t step)
{
    if (at.bits == 8)
        return (words)load_plane(record, step, vector);

    size_t width = at.bits - 4, place = step * width % 8;
    unsigned_words low = load_plane(record, step / 2, vector) >> step % 2 * 4 & 0x0f0f0f0f;
    if (at.format == TARE_SCHEME_MXFP4)
        return look_up(low, TARE_MXFP4_VALUES);
    if (!width)
        return (words)low;

    unsigned_words high = load_plane(record, 4 + step * width / 8, vector);
    high = place < 4 ? high << (4 - place) : high >> (place - 4);
    return (words)(low | (high & 0x10101010U * ((1U << width) - 1)));
}

INLINED floats load_header_scales(const tare_tile *tile, patch at, size_t vector, size_t chunk,
                                  size_t offset)
{
    const uint8_t *header = tile->codes[panel_of(at, vector)] + tare_header_at(at.format, chunk);

    return load_halves((const uint16_t *)(header + offset) + lane_of(vector));
}

/* Of the chunk, or in q6_k of its half `part`. */
INLINED floats load_scales(const tare_tile *tile, patch at, size_t vector, size_t chunk,
                           size_t part)
{
    const uint8_t *own = record_of(tile, at, vector, chunk) + at.bits * TARE_BLOCK_BYTES;
    const uint8_t *bytes = own + part * TARE_PANEL_ROWS + lane_of(vector);

    if (at.format == TARE_SCHEME_MXFP4)
        return (floats)(load_bytes(bytes) << 23) * 0.5F;
    if (!tare_is_k_format(at.format))
        return load_halves((const uint16_t *)own + lane_of(vector));

    words steps =
        at.format == TARE_SCHEME_Q4_K ? load_bytes(bytes) & 63 : (load_bytes(bytes) ^ 128) - 128;
    return load_header_scales(tile, at, vector, chunk, 0) * to_floats(steps);
}

INLINED floats load_mins(const tare_tile *tile, patch at, size_t vector, size_t chunk)
{
    const uint8_t *low =
        record_of(tile, at, vector, chunk) + at.bits * TARE_BLOCK_BYTES + lane_of(vector);
    const uint8_t *high = tile->codes[panel_of(at, vector)] + tare_header_at(at.format, chunk) +
                          tare_min_bits_at(chunk) + lane_of(vector);
    words mins = load_bytes(low) >> 6 | (load_bytes(high) << 2 >> (int)(chunk % 2 * 4) & 60);

    return load_header_scales(tile, at, vector, chunk, TARE_PANEL_HALVES) * to_floats(mins);
}

#endif
