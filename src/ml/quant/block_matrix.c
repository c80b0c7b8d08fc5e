#include "ml/quant/block_matrix.h"

#include <string.h>

#include "core/base/error.h"

enum {
    STEPS = TARE_CHUNK_COLUMNS / 4
};

/* Of `width` bits of the codes, from bit `lowest` on, in blocks from `planes` on. */
static void put_planes(uint8_t *planes, const uint8_t *codes, unsigned lowest, unsigned width)
{
    for (size_t step = 0; width && step < STEPS; step++) {
        uint32_t four, word;
        uint8_t *at = planes + step * width / 8 * TARE_BLOCK_BYTES;
        memcpy(&four, codes + 4 * step, sizeof four);
        memcpy(&word, at, sizeof word);
        word |= (four >> lowest & 0x01010101U * ((1U << width) - 1)) << step * width % 8;
        memcpy(at, &word, sizeof word);
    }
}

static void get_planes(uint8_t *codes, const uint8_t *planes, unsigned lowest, unsigned width)
{
    for (size_t step = 0; width && step < STEPS; step++) {
        uint32_t four = 0, word;
        if (lowest)
            memcpy(&four, codes + 4 * step, sizeof four);
        memcpy(&word, planes + step * width / 8 * TARE_BLOCK_BYTES, sizeof word);
        four |= (word >> step * width % 8 & 0x01010101U * ((1U << width) - 1)) << lowest;
        memcpy(codes + 4 * step, &four, sizeof four);
    }
}

static size_t chunks_of_block(tare_scheme format, size_t first_chunk, size_t end_chunk)
{
    size_t whole = tare_block_columns(format) / TARE_CHUNK_COLUMNS;

    return end_chunk - first_chunk < whole ? end_chunk - first_chunk : whole;
}

void tare_panel_put_block(uint8_t *panel, size_t lane, size_t first_chunk, size_t end_chunk,
                          tare_scheme format, const tare_block *block)
{
    size_t bits = tare_code_bits(format), low = bits == 8 ? 8 : 4;
    uint8_t *header = panel + tare_header_at(format, first_chunk);

    for (size_t i = 0; i < chunks_of_block(format, first_chunk, end_chunk); i++) {
        uint8_t *record = panel + tare_record_at(format, first_chunk + i),
                *scales = record + bits * TARE_BLOCK_BYTES;
        const uint8_t *codes = block->codes + i * TARE_CHUNK_COLUMNS;
        put_planes(record + 4 * lane, codes, 0, (unsigned)low);
        put_planes(record + low * TARE_BLOCK_BYTES + 4 * lane, codes, 4, (unsigned)(bits - low));
        if (format == TARE_SCHEME_MXFP4) {
            scales[lane] = (uint8_t)block->scale;
            continue;
        }
        memcpy((tare_is_k_format(format) ? header : scales) + 2 * lane, &block->scale, 2);
        if (format == TARE_SCHEME_Q4_K) {
            memcpy(header + TARE_PANEL_HALVES + 2 * lane, &block->min_scale, 2);
            scales[lane] = (uint8_t)(block->steps[i] | block->mins[i] << 6);
            header[tare_min_bits_at(i) + lane] |= (uint8_t)(block->mins[i] >> 2 << i % 2 * 4);
        } else if (format == TARE_SCHEME_Q6_K) {
            scales[lane] = (uint8_t)block->steps[2 * i];
            scales[TARE_PANEL_ROWS + lane] = (uint8_t)block->steps[2 * i + 1];
        }
    }
}

void tare_panel_get_block(tare_block *out, const uint8_t *panel, size_t lane, size_t first_chunk,
                          size_t end_chunk, tare_scheme format)
{
    size_t bits = tare_code_bits(format), low = bits == 8 ? 8 : 4;
    const uint8_t *header = panel + tare_header_at(format, first_chunk);

    for (size_t i = 0; i < chunks_of_block(format, first_chunk, end_chunk); i++) {
        const uint8_t *record = panel + tare_record_at(format, first_chunk + i),
                      *scales = record + bits * TARE_BLOCK_BYTES;
        uint8_t *codes = out->codes + i * TARE_CHUNK_COLUMNS;
        get_planes(codes, record + 4 * lane, 0, (unsigned)low);
        get_planes(codes, record + low * TARE_BLOCK_BYTES + 4 * lane, 4, (unsigned)(bits - low));
        if (format == TARE_SCHEME_MXFP4) {
            out->scale = scales[lane];
            continue;
        }
        memcpy(&out->scale, (tare_is_k_format(format) ? header : scales) + 2 * lane, 2);
        if (format == TARE_SCHEME_Q4_K) {
            size_t chunk = first_chunk + i;
            memcpy(&out->min_scale, header + TARE_PANEL_HALVES + 2 * lane, 2);
            out->steps[i] = (int8_t)(scales[lane] & 63);
            out->mins[i] =
                (uint8_t)(scales[lane] >> 6 |
                          (header[tare_min_bits_at(chunk) + lane] >> chunk % 2 * 4 & 15) << 2);
        } else if (format == TARE_SCHEME_Q6_K) {
            out->steps[2 * i] = (int8_t)scales[lane];
            out->steps[2 * i + 1] = (int8_t)scales[TARE_PANEL_ROWS + lane];
        }
    }
}

static void put_block(tare_quantized *matrix, size_t row, size_t column, const tare_block *block)
{
    tare_panel_put_block(tare_panel_of(matrix, row), row % TARE_PANEL_ROWS,
                         column / TARE_CHUNK_COLUMNS, matrix->chunks, matrix->scheme->format,
                         block);
}

tare_status tare_matrix_encode_blocks(tare_quantized *matrix, const float *weights)
{
    tare_scheme format = matrix->scheme->format;
    size_t width = tare_block_columns(format), columns = matrix->columns;
    tare_block block;

    for (size_t row = 0; row < matrix->rows; row++, weights += columns) {
        TARE_TRY(tare_check_interrupt());
        for (size_t first = 0; first < columns; first += width) {
            float padded[TARE_LONGEST_BLOCK];
            const float *whole = weights + first;
            if (columns - first < width)
                whole = memcpy(memset(padded, 0, sizeof padded), whole,
                               (columns - first) * sizeof *whole);
            tare_block_encode(&block, format, whole);
            put_block(matrix, row, first, &block);
        }
    }
    return TARE_OK;
}

void tare_matrix_decode_blocks(float *out, const tare_quantized *matrix)
{
    tare_scheme format = matrix->scheme->format;
    size_t width = tare_block_columns(format), columns = matrix->columns;
    tare_block block = {0};

    for (size_t row = 0; row < matrix->rows; row++, out += columns) {
        for (size_t first = 0; first < columns; first += width) {
            float whole[TARE_LONGEST_BLOCK];
            tare_panel_get_block(&block, tare_panel_of(matrix, row), row % TARE_PANEL_ROWS,
                                 first / TARE_CHUNK_COLUMNS, matrix->chunks, format);
            tare_block_decode(whole, format, &block);
            memcpy(out + first, whole,
                   (columns - first < width ? columns - first : width) * sizeof *out);
        }
    }
}

tare_status tare_quantized_from_blocks(tare_quantized **out, tare_scheme scheme, const void *blocks,
                                       size_t size, size_t rows, size_t columns)
{
    const uint8_t *next = blocks;
    tare_block block;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_REQUIRE(blocks);
    TARE_TRY(tare_check_scheme(scheme));
    TARE_TRY(tare_check_shape(rows, columns));
    if (!tare_schemes[scheme].format)
        return tare_fail(TARE_ERR_ARGUMENT, "%s is not one of GGUF's formats",
                         tare_schemes[scheme].name);

    size_t width = tare_block_columns(scheme),
           needed = rows * (columns / width) * tare_block_bytes(scheme);
    if (columns % width != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "%zu columns are not whole blocks of %zu", columns,
                         width);
    if (size != needed)
        return tare_fail(TARE_ERR_ARGUMENT, "%zux%zu weights in %s take %zu bytes, not %zu", rows,
                         columns, tare_schemes[scheme].name, needed, size);
    TARE_TRY(tare_matrix_new(out, scheme, rows, columns, TARE_CHUNK_COLUMNS));
    for (size_t row = 0; row < rows; row++) {
        for (size_t first = 0; first < columns; first += width, next += tare_block_bytes(scheme)) {
            tare_block_read(&block, scheme, next);
            put_block(*out, row, first, &block);
        }
    }
    return TARE_OK;
}
