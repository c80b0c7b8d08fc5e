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
    TARE_SCHEME_BINARY = 10
} tare_scheme;

/* Such as "fp32" or "per_tensor_affine". NULL past the last. */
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
} tare_multiplier_options;
#define TARE_MULTIPLIER_OPTIONS_INIT             \
    {                                            \
        sizeof(tare_multiplier_options), 0, NULL \
    }

TARE_API tare_status tare_multiplier_open(tare_multiplier **out,
                                          const tare_multiplier_options *options);
TARE_API void tare_multiplier_close(tare_multiplier *multiplier);

/* From batch x columns inputs to batch x rows outputs. For the integer schemes, each row of inputs
 * is first rounded to -127..127 times one scale; if it holds a NaN or an infinity, its outputs are
 * NaN. */
TARE_API tare_status tare_multiply(float *outputs, tare_multiplier *multiplier,
                                   const tare_quantized *matrix, const float *inputs, size_t batch);

TARE_END_DECLS

#endif
