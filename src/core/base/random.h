/* Seeded random numbers: SplitMix64. The same seed gives the same stream on every machine. */
#ifndef TARE_CORE_BASE_RANDOM_H
#define TARE_CORE_BASE_RANDOM_H

#include <tare/base.h>

typedef struct tare_random {
    uint64_t state; /* the seed, to begin with */
} tare_random;

static inline uint64_t tare_random_next(tare_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;

    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/* Takes a number below `limit` out of random bits, and leaves the remainder for further draws.
 * The bias is the product of the limits drawn over 2^64. */
static inline size_t tare_take_below(uint64_t *bits, size_t limit)
{
    __extension__ unsigned __int128 product = (unsigned __int128)*bits * limit;

    *bits = (uint64_t)product;
    return (size_t)(product >> 64);
}

/* A seed that differs between calls and processes. */
uint64_t tare_random_seed(void);

/* Strictly between 0 and 1. */
double tare_random_uniform(tare_random *random);
double tare_random_normal(tare_random *random);
/* Both shapes must be at least 1. */
double tare_random_beta(tare_random *random, double a, double b);
void tare_random_shuffle(tare_random *random, size_t *items, size_t count);

#endif
