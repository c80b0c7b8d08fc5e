/* The rules that turn weights into codes. Those for 8 and 4 bits are PyTorch's MinMaxObserver's,
 * step for step in fp32, so that the codes are the same. */
#include <float.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/half.h"
#include "core/base/options.h"
#include "ml/quant/block_matrix.h"

static const double ternary_threshold = 0.7; /* of the mean magnitude */

typedef struct unit {
    float scale;
    int zero;
    float threshold; /* that a ternary weight must pass */
} unit;

static tare_status check_finite(const float *weights, size_t rows, size_t columns)
{
    for (size_t row = 0; row < rows; row++, weights += columns) {
        size_t finite = 0, column = 0;
        for (size_t i = 0; i < columns; i++)
            finite += tare_bits_of(fabsf(weights[i])) < tare_bits_of(INFINITY);
        if (finite == columns)
            continue;
        while (isfinite(weights[column]))
            column++;
        return tare_fail(TARE_ERR_ARGUMENT, "the weight at row %zu, column %zu is %s", row, column,
                         isnan(weights[column]) ? "NaN" : "infinite");
    }
    return TARE_OK;
}

/* The extremes, widened to hold 0. As integers, the comparisons can be vectorised. */
static void find_range(float *low, float *high, const float *weights, size_t count)
{
    uint32_t most_negative = tare_bits_of(-0.0F);
    int32_t most_positive = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t bits = tare_bits_of(weights[i]);
        most_negative = bits > most_negative ? bits : most_negative;
        most_positive = (int32_t)bits > most_positive ? (int32_t)bits : most_positive;
    }
    *low = tare_float_of(most_negative);
    *high = tare_float_of((uint32_t)most_positive);
}

static unit fit_range(const tare_scheme_facts *scheme, const float *weights, size_t count)
{
    float steps = (float)((1 << scheme->bits) - 1), low, high;

    find_range(&low, &high, weights, count);
    if (scheme->rounding == TARE_ROUND_SYMMETRIC)
        return (unit){.scale = fmaxf(fmaxf(-low, high) / (steps / 2), FLT_EPSILON),
                      .zero = 1 << (scheme->bits - 1)};

    float scale = fmaxf(isfinite(high - low) ? (high - low) / steps : high / steps - low / steps,
                        FLT_EPSILON);
    return (unit){.scale = scale, .zero = (int)fminf(-rintf(low / scale), steps)};
}

/* Of the magnitudes above `threshold`; 0 if there are none. */
static double mean_magnitude(const float *weights, size_t count, float threshold)
{
    enum {
        LANES = 8 /* separate sums, so that each need not wait for the last */
    };
    double sums[LANES] = {0}, sum = 0;
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        int is_kept = fabsf(weights[i]) > threshold;
        sums[i % LANES] += fabsf(weights[i]) * (float)is_kept;
        kept += is_kept;
    }
    for (size_t i = 0; i < LANES; i++)
        sum += sums[i];
    return kept ? sum / (double)kept : 0;
}

static unit fit(const tare_scheme_facts *scheme, const float *weights, size_t count)
{
    if (scheme->bits > 2)
        return fit_range(scheme, weights, count);

    double mean = mean_magnitude(weights, count, -1);
    if (scheme->rounding == TARE_ROUND_BINARY)
        return (unit){.scale = (float)mean, .zero = 1};
    float threshold = (float)(ternary_threshold * mean);
    return (unit){(float)mean_magnitude(weights, count, threshold), 1, threshold};
}

static void encode(uint8_t *restrict codes, const tare_scheme_facts *scheme, unit fitted,
                   const float *restrict weights, size_t count)
{
    int most = (1 << scheme->bits) - 1;
    float inverse = 1 / fitted.scale;

    for (size_t i = 0; scheme->rounding == TARE_ROUND_BINARY && i < count; i++)
        codes[i] = weights[i] >= 0;
    for (size_t i = 0; scheme->rounding == TARE_ROUND_TERNARY && i < count; i++)
        codes[i] =
            (uint8_t)(1 + (weights[i] > fitted.threshold) - (weights[i] < -fitted.threshold));
    for (size_t i = 0; scheme->bits > 2 && i < count; i++) {
        float steps = weights[i] * inverse;
        int code =
            (int)(tare_bits_of(steps + TARE_ROUNDER) - tare_bits_of(TARE_ROUNDER)) + fitted.zero;
        codes[i] = (uint8_t)(code < 0 ? 0 : code > most ? most : code);
    }
}

static tare_status put_integers(tare_quantized *matrix, const float *weights)
{
    const tare_scheme_facts *scheme = matrix->scheme;
    size_t columns = matrix->columns, group_columns = matrix->group_chunks * TARE_CHUNK_COLUMNS;
    uint8_t *codes = calloc(matrix->chunks, TARE_CHUNK_COLUMNS);
    tare_status status = TARE_OK;
    unit fitted = {0};
    if (!codes)
        return tare_fail_memory();

    if (scheme->sharing == TARE_PER_MATRIX)
        fitted = fit(scheme, weights, matrix->rows * columns);
    for (size_t row = 0; status == TARE_OK && row < matrix->rows; row++, weights += columns) {
        for (size_t first = 0; first < columns; first += group_columns) {
            size_t count = columns - first < group_columns ? columns - first : group_columns;
            size_t at = tare_matrix_unit(matrix, row, first / TARE_CHUNK_COLUMNS);
            if (scheme->sharing != TARE_PER_MATRIX)
                fitted = fit(scheme, weights + first, count);
            encode(codes + first, scheme, fitted, weights + first, count);
            matrix->scales[at] = fitted.scale;
            matrix->zeros[at] = (uint8_t)fitted.zero;
        }
        tare_matrix_put_codes(matrix, row, codes);
        status = tare_check_interrupt();
    }
    free(codes);
    return status;
}

tare_status tare_quantize(tare_quantized **out, tare_scheme scheme, const float *weights,
                          size_t rows, size_t columns, const tare_quantize_options *options)
{
    tare_quantize_options chosen = TARE_QUANTIZE_OPTIONS_INIT;
    TARE_REQUIRE(out);
    *out = NULL;
    TARE_TRY(tare_options_copy(&chosen, sizeof chosen, options));
    TARE_TRY(tare_check_scheme(scheme));
    TARE_TRY(tare_check_shape(rows, columns));
    TARE_REQUIRE(weights);
    if (chosen.group_size % TARE_CHUNK_COLUMNS != 0)
        return tare_fail(TARE_ERR_ARGUMENT, "the group size is %zu: it must be a multiple of %d",
                         chosen.group_size, TARE_CHUNK_COLUMNS);
    TARE_TRY(check_finite(weights, rows, columns));
    TARE_TRY(tare_matrix_new(out, scheme, rows, columns,
                             chosen.group_size ? chosen.group_size : TARE_CHUNK_COLUMNS));

    tare_status status = TARE_OK;
    if (tare_schemes[scheme].format)
        status = tare_matrix_encode_blocks(*out, weights);
    else if (tare_schemes[scheme].rounding == TARE_ROUND_FLOAT)
        tare_matrix_put_floats(*out, weights);
    else
        status = put_integers(*out, weights);
    if (status != TARE_OK) {
        tare_quantized_free(*out);
        *out = NULL;
    }
    return status;
}
