/* 16-bit floats, without the instructions for them. */
#ifndef TARE_CORE_BASE_HALF_H
#define TARE_CORE_BASE_HALF_H

#include <string.h>
#include <tare/base.h>

/* Adding it to a float leaves the nearest integer in the low bits. */
#define TARE_ROUNDER 0x1.8p23F

static inline uint32_t tare_bits_of(float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float tare_float_of(uint32_t bits)
{
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float tare_from_half(uint16_t half)
{
    uint32_t magnitude = half & 0x7fff, sign = (uint32_t)(half >> 15) << 31;
    uint32_t rebiased = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);

    return tare_float_of(
        sign | (magnitude < 0x400 ? tare_bits_of((float)magnitude * 0x1p-24F) : rebiased));
}

/* Of a finite value. Ties go to even, and what is too large becomes the largest half. */
static inline uint16_t tare_to_half(float value)
{
    uint32_t magnitude = tare_bits_of(fabsf(value)), sign = tare_bits_of(value) >> 31 << 15;
    /* Floats from 0.5 to 1 are spaced as the smallest halves are, so the addition rounds. */
    uint32_t tiny = tare_bits_of(fabsf(value) + 0.5F) - tare_bits_of(0.5F);
    uint32_t normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;

    return (uint16_t)(sign | (magnitude < 113U << 23 ? tiny : normal < 0x7bff ? normal : 0x7bff));
}

#endif
