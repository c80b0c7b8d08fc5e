/* Packing and unpacking. */
#include "ml/quant/matrix.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/error.h"
#include "core/base/half.h"
#include "ml/quant/block_matrix.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

/* A prefetcher stops at the end of a page, so large pages make a cold product faster. The rest
 * gets small ones, or a model's many matrices would each waste most of a large one. */
static void *allocate(size_t bytes)
{
    size_t alignment = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 4096;
    void *memory;

    if (posix_memalign(&memory, alignment, bytes) != 0)
        return NULL;
    if (alignment == HUGE_PAGE_BYTES)
        madvise(memory, bytes / alignment * alignment, MADV_HUGEPAGE);
    return memset(memory, 0, bytes);
}

/* All but its memory. */
static tare_quantized lay_out(tare_scheme scheme, size_t rows, size_t columns, size_t group_size)
{
    tare_quantized self = {.scheme = &tare_schemes[scheme],
                           .rows = rows,
                           .columns = columns,
                           .panels = tare_divide_up(rows, TARE_PANEL_ROWS),
                           .chunks = tare_divide_up(columns, TARE_CHUNK_COLUMNS)};
    tare_sharing sharing = self.scheme->sharing;

    self.group_chunks = sharing == TARE_PER_GROUP ? group_size / TARE_CHUNK_COLUMNS : self.chunks;
    self.panel_bytes = self.chunks * self.scheme->bits * TARE_BLOCK_BYTES;
    if (self.scheme->format) {
        size_t end = tare_record_at(scheme, self.chunks - 1) + tare_record_bytes(scheme);
        self.panel_bytes = tare_divide_up(end, TARE_BLOCK_BYTES) * TARE_BLOCK_BYTES;
    }
    if (sharing != TARE_PER_MATRIX)
        self.panel_scales = tare_divide_up(self.chunks, self.group_chunks) * TARE_PANEL_ROWS;
    self.units = self.scheme->bits > 8 || self.scheme->format ? 0
                 : self.panel_scales                          ? self.panels * self.panel_scales
                                                              : TARE_PANEL_ROWS;
    self.bytes =
        self.panels * self.panel_bytes + self.units * (sizeof *self.scales + sizeof *self.zeros);
    return self;
}

size_t tare_matrix_bytes(tare_scheme scheme, size_t rows, size_t columns)
{
    return lay_out(scheme, rows, columns, TARE_CHUNK_COLUMNS).bytes;
}

tare_status tare_matrix_new(tare_quantized **out, tare_scheme scheme, size_t rows, size_t columns,
                            size_t group_size)
{
    tare_quantized self = lay_out(scheme, rows, columns, group_size);

    self.codes = allocate(self.bytes);
    *out = self.codes ? malloc(sizeof self) : NULL;
    if (!*out) {
        free(self.codes);
        return tare_fail(TARE_ERR_MEMORY, "out of memory for a %zux%zu matrix", rows, columns);
    }
    self.scales = (float *)(self.codes + self.panels * self.panel_bytes);
    self.zeros = (uint8_t *)(self.scales + self.units);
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

void tare_matrix_put_codes(tare_quantized *matrix, size_t row, const uint8_t *codes)
{
    uint32_t *lane = (uint32_t *)tare_panel_of(matrix, row) + row % TARE_PANEL_ROWS;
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
        void *panel = tare_panel_of(matrix, row);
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
    const void *panel = tare_panel_of(matrix, row);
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

    if (matrix->scheme->format) {
        tare_matrix_decode_blocks(out, matrix);
        return TARE_OK;
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t column = 0; column < matrix->columns; column++)
            *out++ = weight_at(matrix, row, column);
    }
    return TARE_OK;
}
