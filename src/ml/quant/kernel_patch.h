/* What the vector kernels are written in. An instruction set's file defines `floats` and `words`,
 * which are vectors of LANES floats and of LANES 32-bit integers, and then includes this one.
 *
 * Loops take their bounds as arguments, and are inlined where those are constants, so that their
 * arrays become registers. */
#ifndef TARE_ML_QUANT_KERNEL_PATCH_H
#define TARE_ML_QUANT_KERNEL_PATCH_H

#include <string.h>

#include "ml/quant/kernel.h"

#define INLINED static inline __attribute__((always_inline))
#ifdef TARE_SANITIZED /* where unrolled loops take minutes to compile */
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared here */
#define EACH(index, count) UNROLLED for (size_t index = 0; index < (count); index++)

enum {
    PANEL_VECTORS = TARE_PANEL_ROWS / LANES,
    TILE_VECTORS = TARE_TILE_ROWS / LANES,
    MOST_BATCH = 8,
    BYTES_IN_FLIGHT = 8192, /* prefetched, over all the panels being read */
    STEPS = TARE_CHUNK_COLUMNS / 4
};

typedef float loose_floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t unsigned_words __attribute__((vector_size(4 * LANES), may_alias));

/* What is multiplied at once: `vectors` of the tile from `first`, by `batch` rows of inputs. */
typedef struct patch {
    size_t bits, batch, vectors, first;
    tare_scheme format;
} patch;

/* The fewer the inputs, the more panels are read side by side, as suits a prefetcher. */
INLINED size_t vectors_for(size_t batch, size_t most)
{
    size_t fit = ACCUMULATORS / batch;

    return fit > most ? most : fit < PANEL_VECTORS ? PANEL_VECTORS : fit;
}

INLINED size_t panel_of(patch at, size_t vector)
{
    return at.first / PANEL_VECTORS + vector / PANEL_VECTORS;
}

INLINED size_t lane_of(size_t vector)
{
    return vector % PANEL_VECTORS * LANES;
}

/* Keeps the compiler from moving loads across steps: loading again is cheaper than spilling. */
#define BEGIN_STEP() __asm__ volatile("" : : : "memory")

INLINED void prefetch(const tare_tile *tile, patch at, size_t *ahead)
{
    size_t panels = at.vectors / PANEL_VECTORS;

    EACH (panel, panels)
        __builtin_prefetch(tile->codes[at.first / PANEL_VECTORS + panel] + *ahead +
                           BYTES_IN_FLIGHT / panels);
    *ahead += tile->ahead_step;
}

INLINED loose_floats *sum_of(const tare_tile *tile, patch at, size_t row, size_t vector)
{
    return (loose_floats *)tile->sums[row] + at.first + vector;
}

/* A step is four columns. Each byte gets its codes for `steps` of them, which are in one block. */
INLINED words load_codes(const tare_tile *tile, patch at, size_t vector, size_t chunk, size_t step,
                         size_t steps)
{
    const uint8_t *block = tile->codes[panel_of(at, vector)] +
                           (chunk * at.bits + step * at.bits / 8) * TARE_BLOCK_BYTES;
    unsigned_words planes = *(const unsigned_words *)(block + 4 * lane_of(vector));

    return (words)(planes >> step * at.bits % 8 & 0x01010101U * ((1U << steps * at.bits) - 1));
}

/* The inputs of four columns, in every lane. */
INLINED words load_inputs(const tare_tile *tile, size_t row, size_t place)
{
    int32_t four;

    memcpy(&four, tile->inputs + row * tile->input_stride + place, sizeof four);
    return four + (words){0};
}

#endif
