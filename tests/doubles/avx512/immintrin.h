/* The intrinsics that the AVX-512 kernels use, lane by lane, so that any x86-64 can check them. */
#ifndef TESTS_DOUBLES_IMMINTRIN_H
#define TESTS_DOUBLES_IMMINTRIN_H

#include <stdlib.h>

#include "core/base/half.h"

typedef float __m512 __attribute__((vector_size(64), may_alias));
typedef int32_t __m512i __attribute__((vector_size(64), may_alias));
typedef uint16_t __m256i __attribute__((vector_size(32), may_alias));
typedef uint8_t __m128i __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint8_t emulated_bytes __attribute__((vector_size(64)));

#define _mm_loadu_si128(address) (*(address))
#define _mm_setr_epi8(...) ((__m128i){__VA_ARGS__})
#define _mm512_cvtepi32_ps(integers) __builtin_convertvector(integers, __m512)
#define _mm512_cvtepu8_epi32(bytes) __builtin_convertvector(bytes, __m512i)

#define EMULATE(type, lanes, value)   \
    type out;                         \
    for (int i = 0; i < (lanes); i++) \
        out[i] = (value);

static __m256i _mm256_load_si256(const __m256i *address)
{
    if ((uintptr_t)address % sizeof *address != 0)
        abort(); /* as the processor would fault */
    return *address;
}

static __m512 _mm512_cvtph_ps(__m256i halves)
{
    EMULATE(__m512, 16, tare_from_half(halves[i]))
    return out;
}

static __m512 _mm512_fmadd_ps(__m512 a, __m512 b, __m512 c)
{
    EMULATE(__m512, 16, fmaf(a[i], b[i], c[i]))
    return out;
}

static __m512i _mm512_broadcast_i32x4(__m128i bytes)
{
    EMULATE(emulated_bytes, 64, bytes[i % 16])
    return (__m512i)out;
}

static __m512i _mm512_shuffle_epi8(__m512i tables, __m512i places)
{
    emulated_bytes table = (emulated_bytes)tables, place = (emulated_bytes)places;

    EMULATE(emulated_bytes, 64, place[i] & 128 ? 0 : table[i / 16 * 16 + place[i] % 16])
    return (__m512i)out;
}

static __m512i _mm512_dpbusd_epi32(__m512i sums, __m512i unsigned_bytes, __m512i signed_bytes)
{
    for (int i = 0; i < 64; i++)
        sums[i / 4] +=
            ((emulated_bytes)unsigned_bytes)[i] * (int8_t)((emulated_bytes)signed_bytes)[i];
    return sums;
}

#endif
