/* What differs between instruction sets: the innermost loops of a product. */
#ifndef TARE_ML_QUANT_KERNEL_H
#define TARE_ML_QUANT_KERNEL_H

#include "ml/quant/matrix.h"

enum {
    TARE_TILE_PANELS = 4,
    TARE_TILE_ROWS = TARE_TILE_PANELS * TARE_PANEL_ROWS
};

/* How a chunk of rounded inputs is given to a kernel. All but the first take 64 bytes. */
typedef enum tare_input_form {
    TARE_INPUT_BYTES,
    /* 32 low digits and then 32 high ones, all from -8 to 8. An input is low + 16 * high. */
    TARE_INPUT_DIGITS,
    /* For each byte of a lane and each pair of planes, a table by those two bits: the sum of the
     * magnitudes of the inputs whose signs the bits match. Totals are of magnitudes too. */
    TARE_INPUT_TABLES
} tare_input_form;

/* Of a chunk of rounded inputs, for GGUF's formats. */
typedef struct tare_input_block {
    float scale, negated_sum; /* the sum is of the inputs as they were rounded */
    /* What takes the zero code out of the chunk's product, or out of each half's. */
    int32_t offsets[2];
    /* A half's offset in two parts: for the first two of every four columns, and for the rest. */
    int16_t pair_offsets[2][2];
} tare_input_block;

/* Some chunks of four panels, and the inputs to multiply them by. */
typedef struct tare_tile {
    unsigned bits;
    tare_scheme format; /* as in the scheme's facts */
    size_t panels;      /* the rest repeat one of these, and their sums are ignored */
    const uint8_t *codes[TARE_TILE_PANELS], *zeros[TARE_TILE_PANELS];
    const float *scales[TARE_TILE_PANELS];
    size_t first_chunk, end_chunk, group_chunks;
    size_t ahead, ahead_step; /* the byte of each panel to prefetch, and its advance for each block
                                 or record */

    const uint8_t *inputs;          /* floats, or for integer codes a tare_input_form */
    size_t input_stride;            /* in bytes */
    const int32_t *totals;          /* of each row's integers before each chunk */
    const tare_input_block *blocks; /* in their place, for a format */
    size_t total_stride;
    float (*sums)[TARE_TILE_ROWS]; /* for each row of inputs; added to */
} tare_tile;

typedef struct tare_kernel_set {
    const char *name;
    size_t float_batch, integer_batch; /* the most rows of inputs in one pass */
    tare_input_form byte_form,
        bit_form; /* for codes of 8 bits and of 1; others take TARE_INPUT_BYTES */
    /* Takes the first of `batch` rows of inputs, and returns how many. */
    size_t (*multiply)(const tare_tile *tile, size_t batch);
    /* Rounds `count` inputs, which are whole chunks, and returns their scale. */
    float (*round_inputs)(void *out, int32_t *totals, const float *inputs, size_t count,
                          tare_input_form form);
    /* Only loads the tile's codes, to show how fast that can be. */
    void (*read)(const tare_tile *tile);
    /* The same two for GGUF's formats. */
    size_t (*multiply_blocks)(const tare_tile *tile, size_t batch);
    void (*round_blocks)(void *out, tare_input_block *blocks, const float *inputs, size_t count,
                         tare_input_form form, tare_scheme format);
} tare_kernel_set;

/* Each is defined only where it can be compiled, with the flags that CMakeLists.txt gives it. */
extern const tare_kernel_set tare_portable_kernels, tare_avx2_kernels, tare_avx512_kernels,
    tare_neon_kernels;

/* Those that this processor can run, the best first. NULL past the last. */
const tare_kernel_set *tare_kernel_set_at(size_t index);

#endif
