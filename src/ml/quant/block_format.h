/* GGUF's formats, in which a block of a row's weights has its own scale. */
#ifndef TARE_ML_QUANT_BLOCK_FORMAT_H
#define TARE_ML_QUANT_BLOCK_FORMAT_H

#include "ml/quant/scheme.h"

enum {
    TARE_LONGEST_BLOCK = 256
};

/* A block of any format, with a byte for each code. Its weights are:
 *
 *   q8_0, q5_0, q4_0   scale * (code - zero)
 *   mxfp4              2^(scale - 128) * (tare_mxfp4_values[code] - zero)
 *   q4_k               scale * steps[i] * code - min_scale * mins[i], for the ith 32 weights
 *   q6_k               scale * steps[i] * (code - zero), for the ith 16 weights */
typedef struct tare_block {
    uint16_t scale, min_scale; /* halves, but for mxfp4's exponent */
    int8_t steps[16];
    uint8_t mins[8];
    uint8_t codes[TARE_LONGEST_BLOCK];
} tare_block;

/* Twice the value of each E2M1 code, plus 12 so that none is negative. */
#define TARE_MXFP4_VALUES 12, 13, 14, 15, 16, 18, 20, 24, 12, 11, 10, 9, 8, 6, 4, 0
extern const uint8_t tare_mxfp4_values[16];

/* These are inline so that a kernel for one format has them as constants. */
static inline bool tare_is_k_format(tare_scheme format)
{
    return format == TARE_SCHEME_Q4_K || format == TARE_SCHEME_Q6_K;
}

static inline size_t tare_block_columns(tare_scheme format)
{
    return tare_is_k_format(format) ? TARE_LONGEST_BLOCK : 32;
}

static inline unsigned tare_code_bits(tare_scheme format)
{
    return format == TARE_SCHEME_Q8_0   ? 8
           : format == TARE_SCHEME_Q6_K ? 6
           : format == TARE_SCHEME_Q5_0 ? 5
                                        : 4;
}

static inline int tare_zero_code(tare_scheme format)
{
    return format == TARE_SCHEME_Q4_K    ? 0
           : format == TARE_SCHEME_MXFP4 ? 12
                                         : 1 << (tare_code_bits(format) - 1);
}

/* In a file. */
size_t tare_block_bytes(tare_scheme format);
void tare_block_read(tare_block *out, tare_scheme format, const uint8_t *bytes);

/* Each takes a whole block. The weights must be finite. */
void tare_block_encode(tare_block *out, tare_scheme format, const float *weights);
void tare_block_decode(float *out, tare_scheme format, const tare_block *block);

#endif
