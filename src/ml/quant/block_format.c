#include "ml/quant/block_format.h"

#include "core/base/half.h"

const uint8_t tare_mxfp4_values[16] = {TARE_MXFP4_VALUES};

size_t tare_block_bytes(tare_scheme format)
{
    size_t scales = format == TARE_SCHEME_Q4_K    ? 16
                    : format == TARE_SCHEME_Q6_K  ? 18
                    : format == TARE_SCHEME_MXFP4 ? 1
                                                  : 2;

    return scales + tare_block_columns(format) * tare_code_bits(format) / 8;
}

static uint16_t half_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

/* The low halves of `count` bytes, and then the high ones. */
static void read_nibbles(uint8_t *codes, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        codes[i] = bytes[i] & 15;
        codes[count + i] = bytes[i] >> 4;
    }
}

/* Twelve bytes hold eight steps and eight mins of six bits each. The later four of each kind have
 * their top two bits above the earlier four. */
static void read_q4_k(tare_block *out, const uint8_t *bytes)
{
    const uint8_t *packed = bytes + 4;

    out->min_scale = half_at(bytes + 2);
    for (size_t i = 0; i < 4; i++) {
        out->steps[i] = (int8_t)(packed[i] & 63);
        out->mins[i] = packed[4 + i] & 63;
        out->steps[4 + i] = (int8_t)((packed[8 + i] & 15) | packed[i] >> 6 << 4);
        out->mins[4 + i] = (uint8_t)(packed[8 + i] >> 4 | packed[4 + i] >> 6 << 4);
        read_nibbles(out->codes + 64 * i, bytes + 16 + 32 * i, 32);
    }
}

static void read_q6_k(tare_block *out, const uint8_t *bytes)
{
    for (size_t half = 0; half < 2; half++) {
        uint8_t *codes = out->codes + 128 * half;
        read_nibbles(codes, bytes + 64 * half, 64);
        for (size_t i = 0; i < 128; i++)
            codes[i] |= (uint8_t)((bytes[128 + 32 * half + i % 32] >> i / 32 * 2 & 3) << 4);
    }
    memcpy(out->steps, bytes + 192, sizeof out->steps);
    out->scale = half_at(bytes + 208);
}

void tare_block_read(tare_block *out, tare_scheme format, const uint8_t *bytes)
{
    out->scale = format == TARE_SCHEME_MXFP4 ? bytes[0] : half_at(bytes);
    if (format == TARE_SCHEME_Q4_K)
        read_q4_k(out, bytes);
    else if (format == TARE_SCHEME_Q6_K)
        read_q6_k(out, bytes);
    else if (format != TARE_SCHEME_Q8_0)
        read_nibbles(out->codes, bytes + tare_block_bytes(format) - 16, 16);
    for (size_t i = 0; format == TARE_SCHEME_Q8_0 && i < 32; i++)
        out->codes[i] = bytes[2 + i] ^ 128;
    for (size_t i = 0; format == TARE_SCHEME_Q5_0 && i < 32; i++)
        out->codes[i] |= (uint8_t)((bytes[2 + i / 8] >> i % 8 & 1) << 4);
}

void tare_block_decode(float *out, tare_scheme format, const tare_block *block)
{
    bool is_mxfp4 = format == TARE_SCHEME_MXFP4;
    float scale = is_mxfp4 ? ldexpf(1, block->scale - 128) : tare_from_half(block->scale);
    int zero = tare_zero_code(format);

    for (size_t first = 0; first < tare_block_columns(format); first += 16) {
        size_t part = first / (format == TARE_SCHEME_Q6_K ? 16 : 32);
        float step = scale, min = 0;
        if (format == TARE_SCHEME_Q6_K || format == TARE_SCHEME_Q4_K)
            step *= (float)block->steps[part];
        if (format == TARE_SCHEME_Q4_K)
            min = tare_from_half(block->min_scale) * (float)block->mins[part];
        for (size_t i = first; i < first + 16; i++) {
            int value = is_mxfp4 ? tare_mxfp4_values[block->codes[i]] : block->codes[i];
            out[i] = step * (float)(value - zero) - min;
        }
    }
}
