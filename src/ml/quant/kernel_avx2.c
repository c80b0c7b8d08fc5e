/* AVX2 multiplies bytes only into 16-bit sums, which saturate. */
#include "ml/quant/kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define LANES 8
#define ACCUMULATORS 8
#define FLOAT_BATCH 6
#define INTEGER_BATCH 4
#define MOST_INTEGER_VECTORS 4
#define BYTE_BIAS 0

typedef __m256 floats;
typedef int32_t words __attribute__((vector_size(32)));

#define load_halves(halves) _mm256_cvtph_ps(_mm_load_si128((const __m128i *)(halves)))
#define load_bytes(bytes) ((words)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(bytes))))
#define multiply_add _mm256_fmadd_ps
#define to_floats(integers) _mm256_cvtepi32_ps((__m256i)(integers))
#define look_up(bytes, ...) \
    ((words)_mm256_shuffle_epi8(_mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__), (__m256i)(bytes)))

#include "ml/quant/kernel_records.h"

/* Given an intrinsic, the compiler regroups the additions, and then runs out of registers. */
INLINED void add_narrow(__m256i *part, __m256i products, bool is_first)
{
    if (is_first)
        *part = products;
    else
        __asm__("vpaddw %1, %0, %0" : "+x"(*part) : "x"(products));
}

INLINED void widen(words sums[][TILE_VECTORS], __m256i parts[][TILE_VECTORS], patch at,
                   short factor)
{
    EACH (row, at.batch)
        EACH (vector, at.vectors)
            sums[row][vector] +=
                (words)_mm256_madd_epi16(parts[row][vector], _mm256_set1_epi16(factor));
}

/* A 16-bit sum takes 16 products of a chunk, and holds 32,767. Codes of 4 bits stay below that, at
 * 16 * 15 * 127. Those of 8 bits take the inputs a digit at a time, for 16 * 255 * 8. */
INLINED void multiply_digit(words sums[][TILE_VECTORS], const tare_tile *tile, patch at,
                            size_t chunk, size_t digit, size_t *ahead)
{
    size_t place = (at.bits == 8 ? 2 * chunk + digit : chunk) * TARE_CHUNK_COLUMNS;
    __m256i parts[MOST_BATCH][TILE_VECTORS];

    EACH (step, STEPS) {
        BEGIN_STEP();
        if (digit == 0 && step * at.bits % 8 == 0)
            prefetch(tile, at, ahead);
        EACH (row, at.batch) {
            __m256i inputs = (__m256i)load_inputs(tile, row, place + 4 * step);
            EACH (vector, at.vectors) {
                __m256i codes = (__m256i)load_codes(tile, at, vector, chunk, step, 1);
                add_narrow(&parts[row][vector], _mm256_maddubs_epi16(codes, inputs), step == 0);
            }
        }
    }
    widen(sums, parts, at, digit ? 16 : 1);
}

/* Looking up two bits at once is what makes one bit faster than two. */
INLINED void look_up_bits(words sums[][TILE_VECTORS], const tare_tile *tile, patch at, size_t chunk,
                          size_t *ahead)
{
    const int32_t table_of_each_byte = 0x0c080400;
    __m256i parts[MOST_BATCH][TILE_VECTORS];

    prefetch(tile, at, ahead);
    EACH (pair, STEPS / 2) {
        BEGIN_STEP();
        EACH (row, at.batch) {
            const __m128i *all = (const __m128i *)(tile->inputs + row * tile->input_stride);
            __m256i tables = _mm256_broadcastsi128_si256(all[chunk * STEPS / 2 + pair]);
            EACH (vector, at.vectors) {
                words places =
                    load_codes(tile, at, vector, chunk, 2 * pair, 2) | table_of_each_byte;
                __m256i found = _mm256_shuffle_epi8(tables, (__m256i)places);
                add_narrow(&parts[row][vector], _mm256_maddubs_epi16(found, _mm256_set1_epi8(1)),
                           pair == 0);
            }
        }
    }
    widen(sums, parts, at, 1);
}

INLINED void multiply_chunk(words sums[][TILE_VECTORS], const tare_tile *tile, patch at,
                            size_t chunk, size_t *ahead)
{
    if (at.bits == 1)
        look_up_bits(sums, tile, at, chunk, ahead);
    else
        multiply_digit(sums, tile, at, chunk, 0, ahead);
    if (at.bits == 8)
        multiply_digit(sums, tile, at, chunk, 1, ahead);
}

#define ADDS_OFFSETS(format) ((format) == TARE_SCHEME_Q6_K)

INLINED __m256i load_pair_offsets(const tare_tile *tile, size_t row, size_t chunk, size_t half)
{
    int32_t both;

    memcpy(&both, block_of(tile, row, chunk)->pair_offsets[half], sizeof both);
    return _mm256_set1_epi32(both);
}

/* A run is as many steps as a 16-bit sum can take, at two products of up to 127 times a value.
 * Those of q6_k wrap round, but start from their offsets and so end within 8 * 32 * 127. */
INLINED void multiply_steps(words sums[][TILE_VECTORS], const tare_tile *tile, patch at,
                            size_t chunk, size_t first, size_t count)
{
    size_t digits = at.bits == 8 ? 2 : 1;
    size_t run = at.bits == 6 || at.bits == 5 || at.format == TARE_SCHEME_MXFP4 ? 4 : 8;

    EACH (pass, digits * count / run) {
        size_t digit = digits == 2 ? pass : 0, start = digits == 2 ? 0 : first + pass * run;
        __m256i parts[MOST_BATCH][TILE_VECTORS];
        if (ADDS_OFFSETS(at.format))
            EACH (row, at.batch)
                EACH (vector, at.vectors)
                    parts[row][vector] = load_pair_offsets(tile, row, chunk, first / run);
        EACH (i, run) {
            size_t place = (digits * chunk + digit) * TARE_CHUNK_COLUMNS + 4 * (start + i);
            BEGIN_STEP();
            EACH (row, at.batch) {
                __m256i inputs = (__m256i)load_inputs(tile, row, place);
                EACH (vector, at.vectors) {
                    words values =
                        load_values(record_of(tile, at, vector, chunk), at, vector, start + i);
                    add_narrow(&parts[row][vector], _mm256_maddubs_epi16((__m256i)values, inputs),
                               i == 0 && !ADDS_OFFSETS(at.format));
                }
            }
        }
        widen(sums, parts, at, digit ? 16 : 1);
    }
}

#include "ml/quant/kernel_blocks.h"
#include "ml/quant/kernel_loops.h"

const tare_kernel_set tare_avx2_kernels = {
    "avx2",   FLOAT_BATCH,  INTEGER_BATCH, TARE_INPUT_DIGITS, TARE_INPUT_TABLES,
    multiply, round_inputs, read_codes,    multiply_blocks,   round_blocks};
#endif
