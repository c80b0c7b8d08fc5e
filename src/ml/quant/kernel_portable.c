/* The reference: the same sums as the vector kernels make, in plain loops. */
#define BYTE_BIAS 0

#include "ml/quant/block_matrix.h"
#include "ml/quant/rounding.h"

static void multiply_floats(float *sums, const tare_tile *tile, const void *panel)
{
    const float *inputs = (const float *)tile->inputs;

    for (size_t column = tile->first_chunk * TARE_CHUNK_COLUMNS;
         column < tile->end_chunk * TARE_CHUNK_COLUMNS; column++) {
        const float *floats = (const float *)panel + column * TARE_PANEL_ROWS;
        const uint16_t *halves = (const uint16_t *)panel + column * TARE_PANEL_ROWS;
        for (size_t row = 0; row < TARE_PANEL_ROWS; row++)
            sums[row] +=
                inputs[column] * (tile->bits == 32 ? floats[row] : tare_from_half(halves[row]));
    }
}

static void multiply_chunk(float *sums, const tare_tile *tile, size_t panel, size_t chunk)
{
    const int8_t *inputs = (const int8_t *)tile->inputs + chunk * TARE_CHUNK_COLUMNS;
    size_t bits = tile->bits, unit = chunk / tile->group_chunks * TARE_PANEL_ROWS;
    int32_t products[TARE_PANEL_ROWS] = {0}, total = tile->totals[chunk + 1] - tile->totals[chunk];

    for (size_t step = 0; step < TARE_CHUNK_COLUMNS / 4; step++) {
        const uint8_t *block =
            tile->codes[panel] + (chunk * bits + step * bits / 8) * TARE_BLOCK_BYTES;
        for (size_t i = 0; i < TARE_BLOCK_BYTES; i++)
            products[i / 4] +=
                (block[i] >> step * bits % 8 & ((1 << bits) - 1)) * inputs[4 * step + i % 4];
    }
    for (size_t row = 0; row < TARE_PANEL_ROWS; row++) {
        int32_t centred =
            (bits == 1 ? 2 : 1) * products[row] - tile->zeros[panel][unit + row] * total;
        sums[row] += (float)centred * tile->scales[panel][unit + row];
    }
}

static size_t multiply(const tare_tile *tile, size_t batch)
{
    (void)batch;
    for (size_t panel = 0; panel < tile->panels; panel++) {
        float sums[TARE_PANEL_ROWS] = {0};
        if (tile->bits > 8)
            multiply_floats(sums, tile, tile->codes[panel]);
        for (size_t chunk = tile->first_chunk; tile->bits <= 8 && chunk < tile->end_chunk; chunk++)
            multiply_chunk(sums, tile, panel, chunk);
        for (size_t row = 0; row < TARE_PANEL_ROWS; row++)
            tile->sums[0][panel * TARE_PANEL_ROWS + row] += sums[row];
    }
    return 1;
}

static size_t multiply_blocks(const tare_tile *tile, size_t batch)
{
    size_t width = tare_block_columns(tile->format) / TARE_CHUNK_COLUMNS;
    const int8_t *inputs = (const int8_t *)tile->inputs;
    float weights[TARE_LONGEST_BLOCK] = {0};
    tare_block block = {0};

    (void)batch;
    for (size_t row = 0; row < tile->panels * TARE_PANEL_ROWS; row++) {
        for (size_t chunk = tile->first_chunk; chunk < tile->end_chunk; chunk++) {
            float sum = 0;
            if (chunk % width == 0) {
                tare_panel_get_block(&block, tile->codes[row / TARE_PANEL_ROWS],
                                     row % TARE_PANEL_ROWS, chunk, tile->end_chunk, tile->format);
                tare_block_decode(weights, tile->format, &block);
            }
            for (size_t i = 0; i < TARE_CHUNK_COLUMNS; i++)
                sum += weights[chunk % width * TARE_CHUNK_COLUMNS + i] *
                       (float)inputs[chunk * TARE_CHUNK_COLUMNS + i];
            tile->sums[0][row] += sum * tile->blocks[chunk].scale;
        }
    }
    return 1;
}

static void read_codes(const tare_tile *tile)
{
    for (size_t block = tile->first_chunk * tile->bits; block < tile->end_chunk * tile->bits;
         block++) {
        for (size_t panel = 0; panel < tile->panels; panel++)
            (void)((const volatile uint8_t *)tile->codes[panel])[block * TARE_BLOCK_BYTES];
    }
}

const tare_kernel_set tare_portable_kernels = {"portable",
                                               1,
                                               1,
                                               TARE_INPUT_BYTES,
                                               TARE_INPUT_BYTES,
                                               multiply,
                                               round_inputs,
                                               read_codes,
                                               multiply_blocks,
                                               round_blocks};
