/* GGUF's formats in the panels of matrix.h, with as many bytes as a file has.
 *
 * Each chunk of a panel is a record. First come its codes: 8 bits as in matrix.h, or else the low
 * four bits in that way, and then the one or two higher bits in that way. Then come its scales, for
 * each of the 16 rows in turn:
 *
 *   q8_0, q5_0, q4_0   a half
 *   mxfp4              the exponent
 *   q4_k               a byte with the step, and the low two bits of the min above it
 *   q6_k               the first step; and then for each row the second
 *
 * In a K format, a header comes before every eighth record. It has each row's scale. For q4_k, each
 * row's min_scale follows, and then for each two chunks a byte with the rest of their mins. A row's
 * last block has only the records that its columns need. */
#ifndef TARE_ML_QUANT_BLOCK_MATRIX_H
#define TARE_ML_QUANT_BLOCK_MATRIX_H

#include "ml/quant/block_format.h"
#include "ml/quant/matrix.h"

enum {
    TARE_K_CHUNKS = TARE_LONGEST_BLOCK / TARE_CHUNK_COLUMNS,
    TARE_PANEL_HALVES = 2 * TARE_PANEL_ROWS /* bytes */
};

static inline size_t tare_record_bytes(tare_scheme format)
{
    bool has_one_byte = format == TARE_SCHEME_MXFP4 || format == TARE_SCHEME_Q4_K;

    return (size_t)tare_code_bits(format) * TARE_BLOCK_BYTES +
           (has_one_byte ? TARE_PANEL_ROWS : TARE_PANEL_HALVES);
}

static inline size_t tare_header_bytes(tare_scheme format)
{
    return format == TARE_SCHEME_Q4_K   ? 4 * TARE_PANEL_HALVES
           : format == TARE_SCHEME_Q6_K ? TARE_PANEL_HALVES
                                        : 0;
}

/* From the start of a panel. */
static inline size_t tare_record_at(tare_scheme format, size_t chunk)
{
    return (chunk / TARE_K_CHUNKS + 1) * tare_header_bytes(format) +
           chunk * tare_record_bytes(format);
}

static inline size_t tare_header_at(tare_scheme format, size_t chunk)
{
    return chunk / TARE_K_CHUNKS *
           (tare_header_bytes(format) + TARE_K_CHUNKS * tare_record_bytes(format));
}

/* From the start of a q4_k header. */
static inline size_t tare_min_bits_at(size_t chunk)
{
    return 2 * (size_t)TARE_PANEL_HALVES + chunk % TARE_K_CHUNKS / 2 * TARE_PANEL_ROWS;
}

/* The block of one row that begins with `first_chunk`. The panel must have been zero there. */
void tare_panel_put_block(uint8_t *panel, size_t lane, size_t first_chunk, size_t end_chunk,
                          tare_scheme format, const tare_block *block);
void tare_panel_get_block(tare_block *out, const uint8_t *panel, size_t lane, size_t first_chunk,
                          size_t end_chunk, tare_scheme format);

/* The weights must be finite. */
tare_status tare_matrix_encode_blocks(tare_quantized *matrix, const float *weights);
void tare_matrix_decode_blocks(float *out, const tare_quantized *matrix);

#endif
