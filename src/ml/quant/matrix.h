/* The packed layout, which is the same for every kernel.
 *
 * Rows are gathered in panels of 16, and columns in chunks of 32; both are padded. A chunk of a
 * panel is `bits` blocks of 64 bytes. A vector that is loaded from a block has one row in each
 * 32-bit lane, so a product broadcasts its inputs and never sums across lanes.
 *
 *   32 and 16 bits   the 16 rows of one column follow each other
 *   8 bits or less   a lane's four bytes are four columns. A byte has 8 / bits planes, each of
 *                    which holds the next four columns, the lowest first
 *
 * Integer codes are unsigned. A weight is (code - zero) * scale, where a single bit counts as
 * 0 or 2. */
#ifndef TARE_ML_QUANT_MATRIX_H
#define TARE_ML_QUANT_MATRIX_H

#include "ml/quant/scheme.h"

enum {
    TARE_PANEL_ROWS = 16,
    TARE_CHUNK_COLUMNS = 32,
    TARE_BLOCK_BYTES = 64
};

struct tare_quantized {
    const tare_scheme_facts *scheme;
    size_t rows, columns, panels, chunks;
    size_t group_chunks; /* that share a scale */
    size_t panel_bytes;
    size_t panel_scales; /* 0 if all panels have the same 16 */
    uint8_t *codes;      /* owns the two below, which follow it */
    float *scales;       /* by panel, then group, then row */
    uint8_t *zeros;      /* likewise */
    size_t units, bytes; /* a unit is a scale and a zero point */
};

static inline size_t tare_divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static inline uint8_t *tare_panel_of(const tare_quantized *matrix, size_t row)
{
    return matrix->codes + row / TARE_PANEL_ROWS * matrix->panel_bytes;
}

/* With the default size of a group. */
size_t tare_matrix_bytes(tare_scheme scheme, size_t rows, size_t columns);
/* Zeroed. */
tare_status tare_matrix_new(tare_quantized **out, tare_scheme scheme, size_t rows, size_t columns,
                            size_t group_size);

/* Where a weight's scale and zero point are. */
size_t tare_matrix_unit(const tare_quantized *matrix, size_t row, size_t chunk);

/* A row of integer codes, a byte each, in whole chunks. */
void tare_matrix_put_codes(tare_quantized *matrix, size_t row, const uint8_t *codes);
void tare_matrix_put_floats(tare_quantized *matrix, const float *weights);

#endif
