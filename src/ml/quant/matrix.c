/* Packing and unpacking. */
#include "ml/quant/matrix.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/error.h"
#include "core/base/half.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

/* A prefetcher stops at the end of a page, so large pages make a cold product faster. */
static void *allocate(size_t bytes)
{
    size_t alignment = bytes >= HUGE_PAGE_BYTES / 2 ? HUGE_PAGE_BYTES : 4096;
    size_t whole = tare_divide_up(bytes, alignment) * alignment;
    void *memory = aligned_alloc(alignment, whole);

    if (memory && alignment == HUGE_PAGE_BYTES)
        madvise(memory, whole, MADV_HUGEPAGE);
    return memory ? memset(memory, 0, whole) : NULL;
}

tare_status tare_matrix_new(tare_quantized **out, tare_scheme scheme, size_t rows, size_t columns,
                            size_t group_size)
{
    tare_quantized self = {.scheme = &tare_schemes[scheme],
                           .rows = rows,
                           .columns = columns,
                           .panels = tare_divide_up(rows, TARE_PANEL_ROWS),
                           .chunks = tare_divide_up(columns, TARE_CHUNK_COLUMNS)};
    tare_sharing sharing = self.scheme->sharing;

    self.group_chunks = sharing == TARE_PER_GROUP ? group_size / TARE_CHUNK_COLUMNS : self.chunks;
    self.panel_bytes = self.chunks * self.scheme->bits * TARE_BLOCK_BYTES;
    if (sharing != TARE_PER_MATRIX)
        self.panel_scales = tare_divide_up(self.chunks, self.group_chunks) * TARE_PANEL_ROWS;
    size_t code_bytes = self.panels * self.panel_bytes;
    size_t units = self.scheme->bits > 8 ? 0
                   : self.panel_scales   ? self.panels * self.panel_scales
                                         : TARE_PANEL_ROWS;
    self.bytes = code_bytes + units * (sizeof *self.scales + sizeof *self.zeros);

    self.codes = allocate(self.bytes);
    *out = self.codes ? malloc(sizeof self) : NULL;
    if (!*out) {
        free(self.codes);
        return tare_fail(TARE_ERR_MEMORY, "out of memory for a %zux%zu matrix", rows, columns);
    }
    self.scales = (float *)(self.codes + code_bytes);
    self.zeros = (uint8_t *)(self.scales + units);
    **out = self;
    return TARE_OK;
}

void tare_quantized_free(tare_quantized *matrix)
{
    if (matrix)
        free(matrix->codes);
    free(matrix);
}

size_t tare_quantized_bytes(const tare_quantized *matrix)
{
    return matrix ? matrix->bytes : 0;
}

size_t tare_matrix_unit(const tare_quantized *matrix, size_t row, size_t chunk)
{
    return row / TARE_PANEL_ROWS * matrix->panel_scales +
           chunk / matrix->group_chunks * TARE_PANEL_ROWS + row % TARE_PANEL_ROWS;
}

static uint8_t *panel_of(const tare_quantized *matrix, size_t row)
{
    return matrix->codes + row / TARE_PANEL_ROWS * matrix->panel_bytes;
}

void tare_matrix_put_codes(tare_quantized *matrix, size_t row, const uint8_t *codes)
{
    uint32_t *lane = (uint32_t *)panel_of(matrix, row) + row % TARE_PANEL_ROWS;
    unsigned bits = matrix->scheme->bits;

    for (size_t block = 0; block < matrix->chunks * bits; block++) {
        uint32_t planes = 0, four;
        for (unsigned shift = 0; shift < 8; shift += bits, codes += sizeof four) {
            memcpy(&four, codes, sizeof four);
            planes |= four << shift;
        }
        lane[block * TARE_PANEL_ROWS] = planes;
    }
}

void tare_matrix_put_floats(tare_quantized *matrix, const float *weights)
{
    for (size_t row = 0; row < matrix->rows; row++) {
        void *panel = panel_of(matrix, row);
        for (size_t column = 0; column < matrix->columns; column++, weights++) {
            size_t at = column * TARE_PANEL_ROWS + row % TARE_PANEL_ROWS;
            if (matrix->scheme->bits == 32)
                ((float *)panel)[at] = *weights;
            else
                ((uint16_t *)panel)[at] = tare_to_half(*weights);
        }
    }
}

static float weight_at(const tare_quantized *matrix, size_t row, size_t column)
{
    const void *panel = panel_of(matrix, row);
    size_t bits = matrix->scheme->bits, lane = row % TARE_PANEL_ROWS;
    if (bits == 32)
        return ((const float *)panel)[column * TARE_PANEL_ROWS + lane];
    if (bits == 16)
        return tare_from_half(((const uint16_t *)panel)[column * TARE_PANEL_ROWS + lane]);

    size_t place = column / 4 * bits,
           unit = tare_matrix_unit(matrix, row, column / TARE_CHUNK_COLUMNS);
    int byte = ((const uint8_t *)panel)[place / 8 * TARE_BLOCK_BYTES + 4 * lane + column % 4];
    int code = byte >> place % 8 & ((1 << bits) - 1);
    return (float)((bits == 1 ? 2 * code : code) - matrix->zeros[unit]) * matrix->scales[unit];
}

tare_status tare_dequantize(float *out, const tare_quantized *matrix)
{
    TARE_REQUIRE(out);
    TARE_REQUIRE(matrix);

    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t column = 0; column < matrix->columns; column++)
            *out++ = weight_at(matrix, row, column);
    }
    return TARE_OK;
}
