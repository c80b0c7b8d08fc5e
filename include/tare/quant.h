/* Quantized weight matrices, and multiplying by them on the CPU. docs/ml/quantization.md has the
 * rules. A matrix has a row for each output, and all arrays are row by row. */
#ifndef TARE_QUANT_H
#define TARE_QUANT_H

#include <tare/base.h>

TARE_BEGIN_DECLS

typedef enum tare_scheme {
    TARE_SCHEME_FP32 = 0, /* the baseline */
    TARE_SCHEME_MIXED_PRECISION = 1,
    TARE_SCHEME_PER_TENSOR_AFFINE = 2,
    TARE_SCHEME_PER_CHANNEL_AFFINE = 3,
    TARE_SCHEME_PER_TENSOR_SYMMETRIC = 4,
    TARE_SCHEME_PER_CHANNEL_SYMMETRIC = 5,
    TARE_SCHEME_GROUP_WISE = 6,
    TARE_SCHEME_INT4_PER_TENSOR = 7,
    TARE_SCHEME_INT4_PER_CHANNEL = 8,
    TARE_SCHEME_TERNARY = 9,
    TARE_SCHEME_BINARY = 10,
    /* GGUF's formats. They come after a gap, so that counting up from 0 gives the above alone. */
    TARE_SCHEME_Q8_0 = 12,
    TARE_SCHEME_Q5_0 = 13,
    TARE_SCHEME_Q4_0 = 14,
    TARE_SCHEME_Q4_K = 15,
    TARE_SCHEME_Q6_K = 16,
    TARE_SCHEME_MXFP4 = 17
} tare_scheme;

/* Such as "fp32" or "per_tensor_affine". NULL for a number that is no scheme's. */
TARE_API const char *tare_scheme_name(tare_scheme scheme);
/* An unknown name is an error that lists the known ones. */
TARE_API tare_status tare_scheme_find(tare_scheme *out, const char *name);

/* Packed for every kernel alike. Any number of threads may use one at once. */
typedef struct tare_quantized tare_quantized;

typedef struct tare_quantize_options {
    size_t size;
    size_t group_size; /* of TARE_SCHEME_GROUP_WISE: a multiple of 32, which is the default */
} tare_quantize_options;
#define TARE_QUANTIZE_OPTIONS_INIT       \
    {                                    \
        sizeof(tare_quantize_options), 0 \
    }

/* Each side is from 1 to 2^24. A weight that is NaN or infinite is an error that gives its place.
 */
TARE_API tare_status tare_quantize(tare_quantized **out, tare_scheme scheme, const float *weights,
                                   size_t rows, size_t columns,
                                   const tare_quantize_options *options);
/* From `size` bytes of a GGUF tensor in one of its formats. A row is whole blocks. */
TARE_API tare_status tare_quantized_from_blocks(tare_quantized **out, tare_scheme scheme,
                                                const void *blocks, size_t size, size_t rows,
                                                size_t columns);
TARE_API void tare_quantized_free(tare_quantized *matrix);

/* What a product reads: the codes, their padding, the scales and the zero points. */
TARE_API size_t tare_quantized_bytes(const tare_quantized *matrix);
/* Writes the rows x columns weights that the codes stand for. */
TARE_API tare_status tare_dequantize(float *out, const tare_quantized *matrix);

/* The threads, kernels and scratch memory of products. In a forked child it uses one thread. */
typedef struct tare_multiplier tare_multiplier;

typedef struct tare_multiplier_options {
    size_t size;
    size_t threads; /* the caller's included; default 1, at most 1,024 */
    const char
        *kernels; /* "avx512", "avx2", "neon" or "portable"; default the best that run here */
    /* Runs `work` on up to `threads` threads that the program has already, and waits for them; tare
     * then starts none. OpenMP's GOMP_parallel is such a function. `flags` is 0. */
    void (*run_parallel)(void (*work)(void *), void *context, unsigned threads, unsigned flags);
} tare_multiplier_options;
#define TARE_MULTIPLIER_OPTIONS_INIT                   \
    {                                                  \
        sizeof(tare_multiplier_options), 0, NULL, NULL \
    }

TARE_API tare_status tare_multiplier_open(tare_multiplier **out,
                                          const tare_multiplier_options *options);
TARE_API void tare_multiplier_close(tare_multiplier *multiplier);

/* From batch x columns inputs to batch x rows outputs. For the integer schemes, each row of inputs
 * is first rounded to -127..127 times one scale, or in GGUF's formats one for each 32 inputs. If it
 * holds a NaN or an infinity, its outputs are NaN. */
TARE_API tare_status tare_multiply(float *outputs, tare_multiplier *multiplier,
                                   const tare_quantized *matrix, const float *inputs, size_t batch);

TARE_END_DECLS

#endif
