/* Weights to blocks. The four simple formats have one rounding, which is followed step for step in
 * fp32. For the K formats any scales will do, so those with the least squared error are sought. */
#include "core/base/half.h"
#include "ml/quant/block_format.h"

enum {
    LANES = 8, /* separate sums, which can be vectorised */
    Q4_K_STARTS = 5,
    Q4_K_MOST_STEP = 63
};

/* The first weight of the largest magnitude. */
static float extreme_of(const float *weights, size_t count)
{
    uint32_t largest = 0;
    size_t at = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t bits = tare_bits_of(fabsf(weights[i]));
        largest = (int32_t)bits > (int32_t)largest ? bits : largest;
    }
    while (tare_bits_of(fabsf(weights[at])) != largest)
        at++;
    return weights[at];
}

static float inverse_of(float scale)
{
    return isfinite(1 / scale) ? 1 / scale : 0;
}

static void encode_q8_0(tare_block *out, const float *weights)
{
    float scale = fabsf(extreme_of(weights, 32)) / 127, inverse = inverse_of(scale);

    out->scale = tare_to_half(scale);
    for (size_t i = 0; i < 32; i++) {
        /* With the float just below a half, truncating rounds halves away from zero. */
        float steps = weights[i] * inverse;
        out->codes[i] = (uint8_t)(128 + (int)(steps + copysignf(0x1.fffffep-2F, steps)));
    }
}

/* The extreme weight gets the lowest code, which has no opposite. */
static void encode_offset(tare_block *out, const float *weights, int zero)
{
    float scale = extreme_of(weights, 32) / (float)-zero, inverse = inverse_of(scale);

    out->scale = tare_to_half(scale);
    for (size_t i = 0; i < 32; i++) {
        float steps = weights[i] * inverse;
        int code = (int)(steps + ((float)zero + 0.5F));
        out->codes[i] = (uint8_t)(code < 2 * zero ? code : 2 * zero - 1);
    }
}

/* A weight midway between two values takes the smaller. */
static void encode_mxfp4(tare_block *out, const float *weights)
{
    static const float midpoints[] = {0.5F, 1.5F, 2.5F, 3.5F, 5, 7, 10};
    float largest = fabsf(extreme_of(weights, 32));

    out->scale = largest > 0 ? (uint16_t)fmaxf(0, floorf(log2f(largest)) + 125) : 0;
    float half_inverse = ldexpf(1, 127 - out->scale);
    for (size_t i = 0; i < 32; i++) {
        float magnitude = fabsf(weights[i]) * half_inverse * 2;
        int code = 0;
        for (size_t k = 0; k < sizeof midpoints / sizeof *midpoints; k++)
            code += magnitude > midpoints[k];
        out->codes[i] = (uint8_t)(code + 8 * ((code > 0) & (weights[i] < 0)));
    }
}

/* The values low, low + step, and so on up to code `top`. */
typedef struct value_grid {
    float low, step;
    int top;
} value_grid;

static int nearest_code(float weight, value_grid grid, float inverse)
{
    float steps = (weight - grid.low) * inverse;
    int code = (int)(tare_bits_of(steps + TARE_ROUNDER) - tare_bits_of(TARE_ROUNDER));

    return code < 0 ? 0 : code > grid.top ? grid.top : code;
}

static float total_of(const float *lanes)
{
    return (lanes[0] + lanes[1] + lanes[2] + lanes[3]) +
           (lanes[4] + lanes[5] + lanes[6] + lanes[7]);
}

static float error_on(value_grid grid, const float *weights, size_t count)
{
    float inverse = inverse_of(grid.step), squares[32], sums[LANES] = {0};

    for (size_t i = 0; i < count; i++) {
        float miss =
            grid.low + grid.step * (float)nearest_code(weights[i], grid, inverse) - weights[i];
        squares[i] = miss * miss;
    }
    for (size_t i = 0; i < count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += squares[i + lane]; /* NOLINT(*.Assign): LANES divides count */
    }
    return total_of(sums);
}

static void round_to(uint8_t *codes, value_grid grid, const float *weights, size_t count)
{
    float inverse = inverse_of(grid.step);

    for (size_t i = 0; i < count; i++)
        codes[i] = (uint8_t)nearest_code(weights[i], grid, inverse);
}

/* The line through 32 weights against their present codes. Its low end may not be above zero. */
static value_grid refit(value_grid grid, const float *weights)
{
    float inverse = inverse_of(grid.step), codes[32], sums[4][LANES] = {{0}};

    for (size_t i = 0; i < 32; i++)
        codes[i] = (float)nearest_code(weights[i], grid, inverse);
    for (size_t i = 0; i < 32; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            sums[0][lane] += codes[i + lane];
            sums[1][lane] += codes[i + lane] * codes[i + lane];
            sums[2][lane] += weights[i + lane];
            sums[3][lane] += weights[i + lane] * codes[i + lane];
        }
    }
    float code_sum = total_of(sums[0]), squares = total_of(sums[1]), sum = total_of(sums[2]),
          products = total_of(sums[3]), spread = 32 * squares - code_sum * code_sum;
    float step = (32 * products - code_sum * sum) / spread, low = (sum - step * code_sum) / 32;
    value_grid fitted =
        low > 0 ? (value_grid){0, products / squares, grid.top} : (value_grid){low, step, grid.top};

    return fitted.step > 0 && isfinite(fitted.step + fitted.low) ? fitted : grid;
}

static value_grid fit_q4_k(const float *weights)
{
    float low = 0, high = weights[0], least = INFINITY;

    for (size_t i = 0; i < 32; i++) {
        low = weights[i] < low ? weights[i] : low;
        high = weights[i] > high ? weights[i] : high;
    }
    value_grid best = {low, high / 15 - low / 15, 15}, whole = best;
    for (int start = 0; start < Q4_K_STARTS; start++) {
        float shrink = 1.04F - 0.04F * (float)start;
        value_grid tried = refit((value_grid){low * shrink, whole.step * shrink, 15}, weights);
        float error = error_on(tried, weights, 32);
        best = error < least ? tried : best;
        least = fminf(least, error);
    }
    return best;
}

static int within(float value, int low, int high)
{
    return (int)fmaxf((float)low, fminf(rintf(value), (float)high));
}

static void encode_q4_k(tare_block *out, const float *weights)
{
    value_grid ideal[8];
    float largest_step = 0, largest_min = 0;

    for (size_t i = 0; i < 8; i++) {
        ideal[i] = fit_q4_k(weights + 32 * i);
        largest_step = fmaxf(largest_step, ideal[i].step);
        largest_min = fmaxf(largest_min, -ideal[i].low);
    }
    out->scale = tare_to_half(largest_step / Q4_K_MOST_STEP);
    out->min_scale = tare_to_half(largest_min / Q4_K_MOST_STEP);

    float scale = tare_from_half(out->scale), min_scale = tare_from_half(out->min_scale);
    for (size_t i = 0; i < 8; i++, weights += 32) {
        value_grid best = {0};
        float least = INFINITY;
        /* The whole numbers on both sides of each. */
        for (int corner = 0; corner < 4; corner++) {
            int step = within(ideal[i].step * inverse_of(scale) + (corner & 1 ? 0.5F : -0.5F), 0,
                              Q4_K_MOST_STEP);
            int min = within(-ideal[i].low * inverse_of(min_scale) + (corner & 2 ? 0.5F : -0.5F), 0,
                             Q4_K_MOST_STEP);
            value_grid tried = {-min_scale * (float)min, scale * (float)step, 15};
            float error = error_on(tried, weights, 32);
            if (corner == 0 || error < least) {
                least = error;
                best = tried;
                out->steps[i] = (int8_t)step;
                out->mins[i] = (uint8_t)min;
            }
        }
        round_to(out->codes + 32 * i, best, weights, 32);
    }
}

static void encode_q6_k(tare_block *out, const float *weights)
{
    float ideal[16];

    for (size_t i = 0; i < 16; i++)
        ideal[i] = extreme_of(weights + 16 * i, 16) / -32;
    /* Short of -128, so that the widest part too can try coarser steps. */
    out->scale = tare_to_half(extreme_of(ideal, 16) / -122);

    float scale = tare_from_half(out->scale);
    for (size_t i = 0; i < 16; i++, weights += 16) {
        value_grid best = {0};
        float least = INFINITY, near = ideal[i] * inverse_of(scale);
        for (int more = -2; more <= 6; more++) {
            int step = within(near + copysignf(1, near) * (float)more, -128, 127);
            value_grid tried = {-32 * scale * (float)step, scale * (float)step, 63};
            float error = error_on(tried, weights, 16);
            if (more == -2 || error < least) {
                least = error;
                best = tried;
                out->steps[i] = (int8_t)step;
            }
        }
        round_to(out->codes + 16 * i, best, weights, 16);
    }
}

void tare_block_encode(tare_block *out, tare_scheme format, const float *weights)
{
    if (format == TARE_SCHEME_Q8_0)
        encode_q8_0(out, weights);
    else if (format == TARE_SCHEME_MXFP4)
        encode_mxfp4(out, weights);
    else if (format == TARE_SCHEME_Q4_K)
        encode_q4_k(out, weights);
    else if (format == TARE_SCHEME_Q6_K)
        encode_q6_k(out, weights);
    else
        encode_offset(out, weights, tare_zero_code(format));
}
